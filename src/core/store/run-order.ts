import type { TimeRange } from '../../shared/frame';

const GAP_MS = 1000;

/**
 * What to add to each run's times so that the runs follow each other. Where the clock was set back
 * between two, the earlier ones are restated in the new time, as samples are within a run.
 */
export function shiftsToOrder(spans: readonly (TimeRange | null)[]): number[] {
  let [shiftMs, nextStart] = [0, Infinity];
  return spans
    .toReversed()
    .map((span) => {
      if (!span) return shiftMs;
      if (span.to + shiftMs > nextStart) shiftMs = nextStart - GAP_MS - span.to;
      nextStart = span.from + shiftMs;
      return shiftMs;
    })
    .reverse();
}
