import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Recording } from '../../core/recording/recording';
import type { MetricId } from '../../shared/metrics';
import { lanesOf, meanTrace, tracesOf, valueAt, type RunTraces } from './lanes';

const START = 1_800_000_000_000;

/** One sample a second; null is unknown. */
function run(id: MetricId, values: (number | null)[]): RunTraces {
  const recording = new Recording();
  for (const [index, value] of values.entries()) {
    const time = START + (index + 1) * 1000;
    recording.append({ time, elapsedMs: 1000, values: { [id]: value }, job: null });
  }
  return tracesOf(recording, { from: START, to: START + values.length * 1000 });
}

const meanOfRuns = (runs: (number | null)[][]) =>
  meanTrace(runs.map((values) => run('job.cpu', values).get('job.cpu') ?? []));

describe('a side’s mean', () => {
  it('keeps a gap that all runs share, and counts neither a gap nor an ended run as zero', () => {
    const mean = meanOfRuns([
      [2, null, null, 6, 8],
      [4, 5, null],
    ]);
    const values = mean.map((stretch) => stretch.map((sample) => sample.mean));
    expect(values).toEqual([
      [3, 5],
      [6, 8],
    ]);
    expect([500, 2500, 5500].map((time) => valueAt(mean, time))).toEqual([3, null, null]);
  });

  it('lies among the runs that are known at each time', () => {
    const values = fc.array(fc.option(fc.nat(100)), { minLength: 1, maxLength: 30 });
    const liesAmong = fc.property(fc.array(values, { minLength: 1, maxLength: 4 }), (runs) => {
      const mean = meanOfRuns(runs);
      for (let second = 0; second < 30; second++) {
        const known = runs.flatMap((one) => one[second] ?? []);
        const value = valueAt(mean, second * 1000 + 500);
        if (known.length === 0) expect(value).toBeNull();
        else {
          expect(value).toBeGreaterThanOrEqual(Math.min(...known));
          expect(value).toBeLessThanOrEqual(Math.max(...known));
        }
      }
    });
    fc.assert(liesAmong, { seed: 1, numRuns: 50 });
  });
});

it('never sets one side’s job against the other’s whole machine', () => {
  const withJob = run('job.gpuBusy', [40]).set('gpu.busy', run('gpu.busy', [90]).get('gpu.busy')!);
  const titles = (before: RunTraces) =>
    lanesOf({ before: [before], after: [withJob] }).map(({ title }) => title);
  expect(titles(withJob)).toEqual(['GPU']);
  expect(titles(run('gpu.busy', [50]))).toEqual(['GPU, whole machine']);
});
