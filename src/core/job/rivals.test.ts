import { expect, it } from 'vitest';
import { readingAt, type Sketch } from '../../../test/support/process-readings';
import type { Values } from '../../shared/metrics';
import { attributeGpuUse } from '../gpu/attribute';
import { ProcessTable } from '../processes/table';
import { Rivals } from './rivals';

/** The events over a minute, for the job of PID 10. `onGpus` pairs PIDs with their GPUs. */
function rivalsOf(
  values: Values,
  at: (second: number) => Sketch[],
  onGpus: [number, string][] = [],
) {
  const [table, rivals] = [new ProcessTable(), new Rivals()];
  const uses = onGpus.map(([driverPid, gpu]) => ({
    gpu,
    driverPid,
    compute: true,
    memoryBytes: 1,
    busyPercent: null,
  }));
  return Array.from({ length: 60 }, (_, second) => {
    table.update([{ pid: 10 }, ...at(second)].map((sketch) => readingAt(second, sketch)));
    const gpu = attributeGpuUse(uses, table, null);
    const members = table.get(10)!.subtree();
    return rivals.update(
      {
        nowMs: second * 1000,
        values,
        table,
        members,
        gpu,
        overlap: () => 1,
        sharesDiskCap: () => false,
      },
      second,
    );
  })
    .flat()
    .map(({ resource, rival }) => `${resource} ${rival?.pid ?? 'none'}`);
}

const CONTESTED = { 'job.othersCpu': 2, 'job.cpuLimit': 2 };

it('names the tree that takes most, once, and says when it has stopped', () => {
  const events = rivalsOf(CONTESTED, (second) => {
    const worked = Math.min(30, second);
    return [
      { pid: 20 },
      ...[21, 22].map((pid) => ({ pid, parentPid: 20, cpuSeconds: worked / 2 })),
      { pid: 30, command: 'cc1plus', cpuSeconds: worked * 0.8 + (worked % 2) * 0.3 },
    ];
  });
  expect(events).toEqual(['cpu 20', 'cpu none']);
});

it('passes over a brief command, a slight one and the kernel', () => {
  const events = rivalsOf(CONTESTED, (second) => [
    { pid: 20, cpuSeconds: second > 5 ? 1 : 0 },
    { pid: 21, cores: 0.05 },
    { pid: 22, cores: 1, kernel: true },
  ]);
  expect(events).toEqual([]);
});

it('names a writer only while the job uses the disk', () => {
  const writer = (second: number) => [{ pid: 20, writeBytes: second * 50e6 }];
  const beside = (read: number) => rivalsOf({ 'disk.write': 50e6, 'job.read': read }, writer);
  expect([beside(5e6), beside(0)]).toEqual([['disk 20'], []]);
});

it('names a neighbour on the job’s GPU, and not one on another', () => {
  const values = { 'gpu.0.processes': 2, 'job.gpu.0.processes': 1 };
  const events = rivalsOf(values, () => [{ pid: 20 }, { pid: 30 }], [
    [10, '0'],
    [20, '1'],
    [30, '0'],
  ]);
  expect(events).toEqual(['gpu 30']);
});
