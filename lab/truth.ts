import type { TimeRange } from '../src/shared/frame';
import type { Truth } from './fixture';

/** The first steps are slow, and a new cap takes hold only once prefetched batches are gone. */
const SETTLING_MS = 500;

/** The time in which the job trained with its cause, if it has one. */
export function steadyRange({ steps, onset }: Truth): TimeRange {
  return { from: (onset ?? steps[0] ?? NaN) + SETTLING_MS, to: steps.at(-1) ?? NaN };
}

export function stepsPerSecond(truth: Truth): number {
  const { from, to } = steadyRange(truth);
  return (truth.steps.filter((time) => time > from).length * 1000) / (to - from);
}

export function gapPeriodSeconds({ gaps }: Truth): number | null {
  return gaps.length < 2 ? null : (gaps.at(-1)! - gaps[0]!) / (gaps.length - 1) / 1000;
}
