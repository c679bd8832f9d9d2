import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import type { Report } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { LEAST_TIMED_SECONDS, sinceTrainingBegan, stepSeconds, totalOf } from '../steps/summary';

/** Warm-up starts within `opening` of the steps, ends within `most`, and is `slowerBy` than the rest. */
const WARM_UP = { opening: 0.1, most: 0.5, slowerBy: 1.1 };

/** Compiling and tuning slow the first steps, which would weigh more in a run of fewer steps. */
function afterWarmUp(recording: Recording, rows: readonly Row[]): readonly Row[] {
  const total = (id: MetricId, among: readonly Row[]): number =>
    totalOf(recording.samples(id, among));
  const allSteps = total('job.stepsTimed', rows);
  let [stepsLeft, secondsLeft] = [allSteps, total('job.stepTimeSum', rows)];
  let first = 0;
  for (const [index, row] of rows.entries()) {
    if (stepsLeft < allSteps * (1 - WARM_UP.opening)) break;
    const [steps, seconds] = [total('job.stepsTimed', [row]), total('job.stepTimeSum', [row])];
    stepsLeft -= steps;
    secondsLeft -= seconds;
    const isSlow = seconds / steps > (WARM_UP.slowerBy * secondsLeft) / stepsLeft;
    if (isSlow && stepsLeft >= allSteps * (1 - WARM_UP.most)) first = index + 1;
  }
  return rows.slice(first);
}

/**
 * A step's time once the job is warm, from the arrival of its counters. Unlike the rate over samples,
 * it holds no start-up, evaluation or winding down, and does not depend on where samples end.
 */
export function warmStepSeconds(
  recording: Recording,
  allRows: readonly Row[],
): NonNullable<Report['steps']>['seconds'] {
  const rows = afterWarmUp(recording, sinceTrainingBegan(recording, allRows));
  const timedSeconds = totalOf(recording.samples('job.stepTimeSum', rows));
  return timedSeconds >= LEAST_TIMED_SECONDS ? stepSeconds(recording, rows) : null;
}
