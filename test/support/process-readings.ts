import type { ProcessReading } from '../../src/core/processes/reading';
import { ProcessTable } from '../../src/core/processes/table';

export type Sketch = Partial<ProcessReading> & { pid: number; command?: string; cores?: number };

/** A process that has used `cores` steadily since time 0. */
export function readingAt(
  second: number,
  { command = 'python train.py', cores = 0, ...given }: Sketch,
): ProcessReading {
  const argv = command.split(' ');
  return {
    startTime: given.pid,
    atMs: second * 1000,
    parentPid: 1,
    name: argv[0].split('/').at(-1)!.slice(0, 15),
    argv,
    user: 'trainer',
    own: true,
    kernel: false,
    state: 'sleeping',
    threads: 1,
    residentBytes: 2 ** 20,
    cpuSeconds: cores * second,
    reapedCpuSeconds: 0,
    majorFaults: 0,
    readBytes: 0,
    writeBytes: 0,
    ...given,
  };
}

/** One look a second at each list in turn. */
export function tableAfter(...looks: Sketch[][]): ProcessTable {
  const table = new ProcessTable();
  looks.forEach((look, second) => table.update(look.map((sketch) => readingAt(second, sketch))));
  return table;
}

export const steadyTable = (processes: Sketch[]) =>
  tableAfter(...Array<Sketch[]>(8).fill(processes));
