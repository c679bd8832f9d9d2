import { describe, expect, it } from 'vitest';
import { readingAt, steadyTable, type Sketch } from '../../../test/support/process-readings';
import { attributeGpuUse } from '../gpu/attribute';
import { ProcessTable } from '../processes/table';
import { findCandidates } from './candidates';
import { Roles } from './members';
import { JobPicker } from './picker';
import { jobName } from './programs';

const SHELL = { pid: 5, command: '-bash' };

function likeliest(processes: Sketch[], { onGpu = [] as number[], self = -1 } = {}) {
  const table = steadyTable(processes);
  const uses = onGpu.map((driverPid) => ({
    gpu: '0',
    driverPid,
    compute: true,
    memoryBytes: 1,
    busyPercent: 1,
  }));
  return findCandidates(table, attributeGpuUse(uses, table, null), table.get(self))[0]?.root.pid;
}

describe('the likeliest job', () => {
  it('is the launcher above the ranks and their workers, and not the shell', () => {
    const tree = [
      SHELL,
      { pid: 10, parentPid: 5, command: '/env/bin/python3.12 /env/bin/torchrun train.py' },
      { pid: 11, parentPid: 10, cores: 0.3 },
      { pid: 12, parentPid: 11, cores: 1, forked: true },
    ];
    expect(likeliest(tree)).toBe(10);
  });

  it('is reached through a launcher’s wrapper scripts, but not through a plain script', () => {
    const below = (command: string) => [
      { pid: 10, command },
      { pid: 11, parentPid: 10, command: 'bash rank.sh' },
      { pid: 12, parentPid: 11, cores: 1 },
    ];
    expect(likeliest(below('mpirun -n 2 rank.sh'))).toBe(10);
    expect(likeliest(below('python agent.py'))).toBe(12);
  });

  it('can be a container’s first process', () => {
    expect(
      likeliest([
        { pid: 1, parentPid: 0 },
        { pid: 7, cores: 1, forked: true },
      ]),
    ).toBe(1);
    expect(
      likeliest([
        { pid: 1, parentPid: 0, command: '/sbin/init' },
        { pid: 7, cores: 1 },
      ]),
    ).toBe(7);
  });

  it('is a notebook’s kernel, and not its server', () => {
    expect(
      likeliest([
        { pid: 10, command: 'python /env/bin/jupyter-lab' },
        { pid: 11, parentPid: 10, command: 'python -m ipykernel_launcher', cores: 1 },
      ]),
    ).toBe(11);
  });

  it('is never a browser, a compositor, a kernel thread, Stallwatch or what started it', () => {
    const busy = [
      { pid: 10, command: '/opt/google/chrome/chrome --type=gpu-process', cores: 2 },
      { pid: 11, command: 'gnome-shell', cores: 1 },
      { pid: 12, command: 'kswapd0', kernel: true, cores: 1 },
      { pid: 13, command: 'python harness.py', cores: 1 },
      { pid: 14, parentPid: 13, command: 'node cli.cjs', cores: 1 },
    ];
    expect(likeliest(busy, { onGpu: [10], self: 14 })).toBeUndefined();
    expect(likeliest([...busy, { pid: 15, parentPid: 13, cores: 0.2 }], { self: 14 })).toBe(15);
  });

  it('is the user’s own, then one on a GPU, then one with a framework loaded, then the busiest', () => {
    const others = { pid: 10, own: false, cores: 9 };
    const [onGpu, loaded, busiest, lesser] = [
      { pid: 11, cores: 0.1 },
      { pid: 12, framework: true, cores: 0.2 },
      { pid: 13, cores: 4 },
      { pid: 14, cores: 1 },
    ];
    expect(likeliest([others, onGpu, loaded, busiest], { onGpu: [10, 11] })).toBe(11);
    expect(likeliest([others, loaded, busiest])).toBe(12);
    expect(likeliest([others, lesser, busiest])).toBe(13);
  });

  it('may do little but wait for a disk, but is not frozen', () => {
    const busy = { pid: 11, cores: 0.4 };
    expect(likeliest([{ pid: 10, state: 'blocked', cores: 0.01 }, busy])).toBe(10);
    expect(likeliest([{ pid: 10, state: 'blocked' }, busy])).toBe(11);
  });
});

describe('the picker', () => {
  /** What is picked at each second. */
  function picksOver(seconds: number, processesAt: (second: number) => Sketch[]) {
    const [table, picker] = [new ProcessTable(), new JobPicker()];
    return Array.from({ length: seconds }, (_, second) => {
      table.update(processesAt(second).map((sketch) => readingAt(second, sketch)));
      const isAlive = ({ pid }: { pid: number }) => table.get(pid) !== undefined;
      return picker.pick(findCandidates(table, null, undefined), null, isAlive, second * 1000)?.pid;
    });
  }

  it('stays with a job that pauses while a compiler runs, but not for ever', () => {
    const picks = picksOver(60, (second) => [
      { pid: 10, cpuSeconds: Math.min(5, second) },
      { pid: 11, command: 'cc1plus', cpuSeconds: Math.max(0, second - 5) },
    ]);
    expect([picks[2], picks[20], picks[59]]).toEqual([10, 10, 11]);
  });

  it('does not swing between two jobs that are about as busy', () => {
    const picks = picksOver(30, (second) => [
      { pid: 10, cpuSeconds: second + (second % 2) / 2 },
      { pid: 11, cpuSeconds: second * 1.1 },
    ]);
    expect(new Set(picks.slice(1)).size).toBe(1);
  });

  it('lets go of a job that ends, and ignores a brief command', () => {
    const picks = picksOver(8, (second) => [
      SHELL,
      second < 4 ? { pid: 10, cores: 1 } : { pid: 11, command: 'git', cpuSeconds: 0.5 },
    ]);
    expect(picks).toEqual([undefined, 10, 10, 10, undefined, undefined, undefined, undefined]);
  });
});

it('finds the ranks below a launcher, without its logger', () => {
  const table = steadyTable([
    { pid: 10, command: 'python spawn.py' },
    { pid: 11, parentPid: 10, cores: 1 },
    { pid: 12, parentPid: 10, cores: 0.8 },
    { pid: 13, parentPid: 10, command: 'tee log', cores: 0.03 },
    { pid: 14, parentPid: 11, cores: 1 },
  ]);
  const trainers = new Roles()
    .membersOf([table.get(10)!], null)
    .trainers.map(({ process, workers }) => [process.pid, workers.map(({ pid }) => pid)]);
  expect(trainers).toEqual([
    [11, [14]],
    [12, []],
  ]);
});

it.each([
  [
    '/home/someone/env/bin/python3 -u -W ignore /home/someone/train.py --token abc',
    'python3 train.py',
  ],
  ['python -m pkg.train --lr 1', 'python pkg.train'],
  ['python -c secret=1', 'python'],
  ['python /env/bin/torchrun --nproc-per-node 8 src/train.py', 'torchrun train.py'],
  ['./solver hunter2', 'solver'],
  ['python -cimport secret', 'python'],
  ['python - secret.py', 'python'],
  ['julia -t 8 fit.jl', 'julia fit.jl'],
  ['python -m torch.distributed.run fit.py --config secret.py', 'torch.distributed.run fit.py'],
  ['C:\\env\\python.exe C:\\work\\fit.py', 'python fit.py'],
])('names %s as %s', (command, name) => {
  expect(jobName(readingAt(0, { pid: 2, command }))).toBe(name);
});

it('takes nothing but the program and script from a process title', () => {
  expect(jobName({ name: 'python', argv: ['python train.py token=secret /home/someone'] })).toBe(
    'python train.py',
  );
});

it.each([
  [
    'its workers',
    [
      { pid: 10, cores: 0.003 },
      { pid: 11, parentPid: 10, cores: 1, forked: true },
    ],
    10,
  ],
  [
    'a pipeline',
    [
      { pid: 10, command: 'sh' },
      { pid: 11, parentPid: 10, command: 'dd', cores: 1 },
      { pid: 12, parentPid: 10, cores: 0.05 },
    ],
    12,
  ],
])('knows a trainer that is starved by %s', (_, processes, trainer) => {
  const { trainers } = new Roles().membersOf([steadyTable(processes).get(10)!], null);
  expect(trainers).toMatchObject([{ process: { pid: trainer }, workers: [{ pid: 11 }] }]);
});
