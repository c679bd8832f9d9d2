import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import type { Report } from '../../shared/report';
import type { Recording, Sample } from '../recording/recording';
import { knownMsOf, meanOf, summarise } from '../recording/summary';

type Steps = NonNullable<Report['steps']>;

/** Output is timed to the millisecond, and a buffer that is flushed at exit takes a few. */
export const LEAST_TIMED_SECONDS = 0.1;
/** In training this brief, the frames in which the job starts and exits would set the rate. */
const BRIEF_MS = 3000;

/** What a rate adds up to. Folding rows keeps this exactly. */
export function totalOf(samples: readonly Sample[]): number {
  return samples.reduce((sum, { mean, knownMs }) => sum + (mean * knownMs) / 1000, 0);
}

export function stepSeconds(recording: Recording, rows: readonly Row[]): Steps['seconds'] {
  const total = (id: MetricId): number => totalOf(recording.samples(id, rows));
  const timed = total('job.stepsTimed');
  const slowestMs = summarise(recording.samples('job.stepTimeMax', rows)).max;
  if (timed === 0 || slowestMs === null) return null;
  const mean = total('job.stepTimeSum') / timed;
  const variance = Math.max(0, total('job.stepTimeSquares') / timed - mean ** 2);
  return {
    mean,
    deviation: Math.round(timed) > 1 ? Math.sqrt(variance) : null,
    slowest: slowestMs / 1000,
  };
}

/** Output that is read with no steps known means that training has yet to begin, whatever came before. */
export function sinceTrainingBegan(recording: Recording, rows: readonly Row[]): readonly Row[] {
  if (!recording.metricIds.includes('job.evaluating')) return rows;
  const knownMs = (id: MetricId, row: Row): number => recording.samples(id, [row])[0]?.knownMs ?? 0;
  const last = rows.findLastIndex(
    (row) => knownMs('job.evaluating', row) > knownMs('job.steps', row),
  );
  return rows.slice(Math.max(0, last));
}

/** Null where no step counter was seen by the end of these rows. */
export function summariseSteps(
  recording: Recording,
  allRows: readonly Row[],
  ended = false,
): Report['steps'] {
  const rows = sinceTrainingBegan(recording, allRows);
  const samples = recording.samples('job.steps', rows);
  const [first, ...later] = samples;
  if (!first) return null;
  // The first steps took an unknown time, so their frame is left out of the rate.
  const opensTraining =
    recording.valueAt('job.steps', first.start) === null ||
    recording.rowAt(first.start)?.start === first.start;
  const isOneFrame = first.min === first.max;
  const paced = opensTraining && isOneFrame && totalOf(later) > 0 ? later : samples;
  const seconds = stepSeconds(recording, rows);
  const byArrival =
    ended &&
    opensTraining &&
    knownMsOf(samples) <= BRIEF_MS &&
    totalOf(recording.samples('job.stepTimeSum', rows)) >= LEAST_TIMED_SECONDS;
  return {
    count: Math.round(totalOf(samples)),
    perSecond: byArrival && seconds ? 1 / seconds.mean : (meanOf(paced) ?? 0),
    seconds,
  };
}
