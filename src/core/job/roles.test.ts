import { describe, expect, it } from 'vitest';
import { readingAt, type Sketch } from '../../../test/support/process-readings';
import { ProcessTable } from '../processes/table';
import { Roles } from './members';
import { isInteractive } from './programs';

const spawned = (how: string, handle: number) => ({
  argv: ['python', '-c', `from multiprocessing.${how} import main; main(${handle})`],
});

/** The trainers at each second, of the tree below PID 10. */
function trainersOver(seconds: number, processesAt: (second: number) => Sketch[]) {
  const [table, roles] = [new ProcessTable(), new Roles()];
  return Array.from({ length: seconds }, (_, second) => {
    table.update(processesAt(second).map((sketch) => readingAt(second, sketch)));
    const { trainers } = roles.membersOf([table.get(10)!], null);
    return trainers.map(({ process }) => process.pid).join();
  });
}

describe('a trainer keeps its role', () => {
  it('when it hangs while its workers go on', () => {
    const trainers = trainersOver(60, (second) => [
      { pid: 10, cpuSeconds: Math.min(5, second) },
      { pid: 11, parentPid: 10, cores: 1, forked: true },
    ]);
    expect(new Set(trainers)).toEqual(new Set(['10']));
  });

  it.each(['spawn', 'forkserver'])('while workers made by %s import', (how) => {
    const trainers = trainersOver(40, (second) => [
      { pid: 10, cpuSeconds: 3 },
      { pid: 11, parentPid: 10, ...spawned('forkserver', 1) },
      {
        pid: 12,
        parentPid: how === 'spawn' ? 10 : 11,
        cores: 0.5,
        residentBytes: (second + 1) * 1e7,
        ...spawned(how, 1),
      },
    ]);
    expect(new Set(trainers)).toEqual(new Set(['10']));
  });

  it('as a rank that rests, or hangs with all the others', () => {
    const trainers = trainersOver(60, (second) => [
      { pid: 10, command: 'python /env/bin/torchrun train.py', cores: 0.01 },
      { pid: 11, parentPid: 10, cpuSeconds: Math.min(20, second) },
      { pid: 12, parentPid: 10, cpuSeconds: 0.01 * Math.min(20, second) },
    ]);
    expect(new Set(trainers)).toEqual(new Set(['11,12']));
  });
});

it('gives the role to spawned ranks once they have settled, and leaves it with them', () => {
  const trainers = trainersOver(80, (second) => [
    { pid: 10, cpuSeconds: Math.min(2, second) },
    ...[11, 12].map((pid) => ({
      pid,
      parentPid: 10,
      cpuSeconds: Math.min(30, second),
      ...spawned('spawn', pid),
    })),
    { pid: 13, parentPid: 10, ...spawned('resource_tracker', 1) },
  ]);
  expect(new Set(trainers.slice(15))).toEqual(new Set(['11,12']));
});

it.each([
  'bash go.sh',
  'uv run train.py',
  'python /opt/bin/conda run python train.py',
  'python sweep.py',
])('looks through %s', (command) => {
  const trainers = trainersOver(3, () => [
    { pid: 10, command, cores: 0.01 },
    { pid: 11, parentPid: 10, cores: 1, framework: true },
  ]);
  expect(trainers.at(-1)).toBe('11');
});

it('takes a first rank’s copies of its own script for ranks', () => {
  const trainers = trainersOver(2, () => [
    { pid: 10, cores: 1 },
    { pid: 11, parentPid: 10, cores: 1, forked: false },
    { pid: 12, parentPid: 10, cores: 1, forked: true },
  ]);
  expect(trainers.at(-1)).toBe('10,11');
});

it.each([
  ['python -Xfrozen_modules=off -m ipykernel_launcher -f /run/kernel-1.json', true],
  ['python /env/bin/ipython', true],
  ['python3', true],
  ['python -i train.py', true],
  ['python /env/bin/ipython train.py', false],
  ['python -u train.py', false],
  ['python -c pass', false],
  ['sleep', false],
])('%s is interactive: %s', (command, interactive) => {
  expect(isInteractive(readingAt(0, { pid: 2, command }))).toBe(interactive);
});
