import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readingAt, tableAfter, type Sketch } from '../../../test/support/process-readings';
import type { Values } from '../../shared/metrics';
import { writeJobTotals } from '../job/totals';
import { ProcessTable } from './table';

function totalsOf(table: ProcessTable, pid: number): Values {
  const values: Values = {};
  writeJobTotals(values, table.get(pid)!.subtree());
  return values;
}

const parent = { pid: 10, cpuSeconds: 5 };
const child = { pid: 11, parentPid: 10, cpuSeconds: 60, readBytes: 10_737_418_240 };
const reaped = { pid: 10, cpuSeconds: 5.1, reapedCpuSeconds: 60.2, readBytes: 10_738_466_816 };

it('shows no spike when a child is reaped', () => {
  const totals = totalsOf(tableAfter([parent, child], [reaped]), 10);
  expect(totals['job.cpu']).toBeCloseTo(0.3);
  expect(totals['job.read']).toBe(2 ** 20);
});

it('shows none when the parent was read just before the reaping', () => {
  const totals = totalsOf(tableAfter([parent, child], [parent], [reaped]), 10);
  expect(totals['job.cpu']).toBeCloseTo(0.3);
  expect(totals['job.read']).toBe(2 ** 20);
});

it('shows none when a child and its own child go together', () => {
  const grandchild = { pid: 12, parentPid: 11, cpuSeconds: 100 };
  const table = tableAfter([parent, child, grandchild], [{ ...reaped, reapedCpuSeconds: 160.2 }]);
  expect(totalsOf(table, 10)['job.cpu']).toBeCloseTo(0.3);
});

it('counts a newborn’s whole life, but not the past of one that was there at the first look', () => {
  expect(totalsOf(tableAfter([parent, child]), 10)['job.cpu']).toBeNull();
  expect(
    totalsOf(tableAfter([parent], [parent, { ...child, cpuSeconds: 0.4 }]), 10)['job.cpu'],
  ).toBeCloseTo(0.4);
});

it('does not mistake a reused PID for the old process', () => {
  const table = tableAfter(
    [{ pid: 5, cpuSeconds: 900 }],
    [{ pid: 5, startTime: 99, cpuSeconds: 0.25 }],
  );
  expect(table.get(5)?.rates.cpuCores).toBe(0.25);
});

it('divides by elapsed time, so that a busy process ending changes nobody else’s figure', () => {
  const table = tableAfter(
    [
      { pid: 100, cpuSeconds: 10 },
      { pid: 200, cpuSeconds: 60 },
    ],
    [{ pid: 100, cpuSeconds: 10.5 }],
  );
  expect(table.get(100)?.rates.cpuCores).toBe(0.5);
});

it('leaves I/O unknown where it cannot be read', () => {
  const hidden = { pid: 10, readBytes: null };
  expect(totalsOf(tableAfter([hidden], [hidden]), 10)['job.read']).toBeNull();
});

it('counts all of a tree’s work once, however its workers come and go', () => {
  const second = fc.record({ work: fc.nat(100), births: fc.nat(3), deaths: fc.nat(3) });
  fc.assert(
    fc.property(fc.array(second, { minLength: 1, maxLength: 30 }), (seconds) => {
      const root = { pid: 2, cpuSeconds: 0, reapedCpuSeconds: 0 };
      const workers: (Sketch & { cpuSeconds: number })[] = [];
      const table = new ProcessTable();
      table.update([readingAt(0, root)]);
      let nextPid = 3;
      seconds.forEach(({ work, births, deaths }, index) => {
        for (let born = 0; born < births; born++)
          workers.push({ pid: nextPid++, parentPid: 2, cpuSeconds: 0 });
        const done = work * (workers.length + 1);
        for (const member of [root, ...workers]) member.cpuSeconds += work;
        for (const dead of workers.splice(0, deaths)) root.reapedCpuSeconds += dead.cpuSeconds;
        table.update([root, ...workers].map((sketch) => readingAt(index + 1, sketch)));
        expect(totalsOf(table, 2)['job.cpu']).toBe(done);
      });
    }),
    { seed: 1 },
  );
});
