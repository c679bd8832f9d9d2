import type { ProcessRow } from '../../shared/processes';

export function processRow(
  pid: number,
  parentPid: number,
  name: string,
  rest: Partial<ProcessRow> = {},
): ProcessRow {
  return {
    pid,
    parentPid,
    name,
    startTime: 1,
    command: '',
    user: 'trainer',
    state: 'sleeping',
    threads: 1,
    cpuCores: 0,
    memoryBytes: 2 ** 20,
    readBytesPerSecond: 0,
    writeBytesPerSecond: 0,
    gpuPercent: null,
    gpuMemoryBytes: null,
    gpuInferred: false,
    inJob: false,
    ...rest,
  };
}
