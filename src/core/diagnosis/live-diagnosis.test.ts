import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DISK_BOUND, gpu, HEALTHY, liveOver, times } from '../../../test/support/diagnosis';
import { JOB, timeSpent } from '../../../test/support/frames';
import type { Values } from '../../shared/metrics';

const causesOver = (...args: Parameters<typeof liveOver>) =>
  liveOver(...args).map(({ verdict }) => verdict?.cause);
const changesIn = (causes: unknown[]) =>
  causes.filter((cause, second) => cause && cause !== causes[second - 1]);
const waiting = (diskRead: number): Values => ({
  ...HEALTHY,
  ...timeSpent({ running: 100 - diskRead, diskRead }),
});
const repeated = (count: number, cycle: Values[]) => times(count, {}).flatMap(() => cycle);

it.each([
  ['a severe stall', DISK_BOUND, 'disk-read'],
  ['a mild one', waiting(14), 'disk-read'],
  ['a hang', { 'job.cpu': 0, ...timeSpent({ lock: 100 }) }, 'hang'],
])('shows %s within 10 s, and its end too', (_, stalled, cause) => {
  const causes = causesOver([...times(60, HEALTHY), ...times(20, stalled), ...times(10, HEALTHY)]);
  expect([causes[69], causes[89]]).toEqual([cause, 'cpu-bound']);
  expect(changesIn(causes)).toEqual(['cpu-bound', cause, 'cpu-bound']);
});

it('does not flicker around a threshold', () => {
  expect(
    changesIn(causesOver([12, 8, 12, 8, 12].flatMap((share) => times(6, waiting(share))))),
  ).toEqual(['disk-read']);
});

it('never warns of a brief stall that costs little in all', () => {
  expect(changesIn(causesOver(repeated(20, [...times(14, HEALTHY), waiting(100)])))).toEqual([
    'cpu-bound',
  ]);
});

it.each([
  [3, 15],
  [1, 4],
  [20, 100],
])('settles on a job that stalls for %d s in every %d', (stalled, period) => {
  const cycle = [...times(period - stalled, HEALTHY), ...times(stalled, waiting(100))];
  const shown = liveOver([...repeated(8, cycle), ...times(2 * period + 20, HEALTHY)]);
  const settled = shown.slice(4 * period, 8 * period);
  expect(new Set(settled.map(({ verdict }) => verdict?.cause))).toEqual(new Set(['disk-read']));
  expect(settled.at(-1)?.verdict?.recurrence?.periodSeconds).toBeCloseTo(period, 0);
  expect(shown.at(-1)?.verdict?.cause).toBe('cpu-bound');
});

it.each<[string, (random: number) => number]>([
  ['wavering', (random) => 80 + random * 20],
  ['dipping', (random) => (random < 0.05 ? 20 : 99)],
])('stays quiet on eight healthy GPUs with %s readings', (_, busyAt) => {
  const randoms = fc.sample(fc.noBias(fc.nat(999)), { seed: 1, numRuns: 8 * 240 });
  const seconds = times(240, (second) =>
    Object.assign(
      { ...HEALTHY, 'job.ranks': 8 },
      ...times(8, (id) => gpu(busyAt(randoms[second * 8 + id] / 1000), 20, id)),
    ),
  );
  expect(changesIn(causesOver(seconds))).toEqual(['gpu-bound']);
});

it('does not carry one job’s verdict over to the next', () => {
  const causes = causesOver([...times(5, DISK_BOUND), ...times(2, HEALTHY)], (second) =>
    second < 5 ? JOB : { ...JOB, pid: 43 },
  );
  expect(causes.slice(4)).toEqual(['disk-read', undefined, 'cpu-bound']);
});
