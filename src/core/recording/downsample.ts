import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import type { Recording, Sample } from './recording';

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
  for (const sample of recording.samples(id, recording.rowsIn(range))) {
    const run = runs.at(-1);
    const point = run?.at(-1);
    if (!run || point?.end !== sample.start) runs.push([sample]);
    else if (Math.floor(point.end / bucketMs) !== Math.floor(sample.end / bucketMs))
      run.push(sample);
    else absorb(point, sample);
  }
  return runs;
}

function absorb(point: Sample, next: Sample): void {
  const knownMs = point.knownMs + next.knownMs;
  point.mean = (point.mean * point.knownMs + next.mean * next.knownMs) / knownMs;
  point.min = Math.min(point.min, next.min);
  point.max = Math.max(point.max, next.max);
  point.end = next.end;
  point.knownMs = knownMs;
}
