import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import { copyOf, type Recording, type Sample } from './recording';

/**
 * A metric cut to about `maxPoints` points, as runs of adjoining samples with a gap between runs.
 * Each point keeps its extremes. Buckets are fixed in time, so a scrolling chart does not shimmer.
 */
export function downsample(
  recording: Recording,
  id: MetricId,
  range: TimeRange,
  maxPoints: number,
): Sample[][] {
  const bucketMs = (range.to - range.from) / maxPoints;
  const runs: Sample[][] = [];
  recording.eachSample(id, recording.rowsIn(range), (sample) => {
    const run = runs.at(-1);
    const point = run?.at(-1);
    if (!run || point?.end !== sample.start) runs.push([copyOf(sample)]);
    else if (Math.floor(point.end / bucketMs) !== Math.floor(sample.end / bucketMs))
      run.push(copyOf(sample));
    else absorb(point, sample);
  });
  return runs;
}

/** Over a range, weighted by time. */
export function meanOver(recording: Recording, id: MetricId, range: TimeRange): number | null {
  const whole = { start: NaN, end: NaN, mean: 0, min: NaN, max: NaN, knownMs: 0 };
  recording.eachSample(id, recording.rowsIn(range), (sample) => absorb(whole, sample));
  return whole.knownMs > 0 ? whole.mean : null;
}

function absorb(point: Sample, next: Sample): void {
  const knownMs = point.knownMs + next.knownMs;
  point.mean = (point.mean * point.knownMs + next.mean * next.knownMs) / knownMs;
  point.min = Math.min(point.min, next.min);
  point.max = Math.max(point.max, next.max);
  point.end = next.end;
  point.knownMs = knownMs;
}
