import jStat from 'jstat';
import { mean, sampleStandardDeviation } from 'simple-statistics';
import { ratioOf } from './statistics';

/** `excess` keeps a side whose runs hardly differ from losing one to a trifle. */
const STRAGGLER = { leastRuns: 4, chance: 0.01, excess: 1.1 };
const NONE = -1;

/** The place of one time far above the rest, by Grubbs's test on logarithms, or −1. */
export function findStraggler(times: number[]): number {
  if (times.length < STRAGGLER.leastRuns) return NONE;
  const slowest = times.indexOf(Math.max(...times));
  const rest = times.toSpliced(slowest, 1).map(Math.log);
  const excess = Math.log(times[slowest] as number) - mean(rest);
  const t = jStat.studentt.inv(1 - STRAGGLER.chance / times.length, rest.length - 1);
  const expected = t * sampleStandardDeviation(rest) * Math.sqrt(1 + 1 / rest.length);
  return excess > Math.max(expected, Math.log(STRAGGLER.excess)) ? slowest : NONE;
}

const without = (times: number[], place: number): number[] => times.filter((_, at) => at !== place);

/**
 * The place of the time to leave out on each side, or −1. A straggler's variance can hide a change
 * that all other runs show. But it may be the change itself, so it goes only to settle such a case.
 */
export function stragglersToLeaveOut(
  before: number[],
  after: number[],
  slowdownOf = ratioOf,
): { before: number; after: number } {
  const isBeyondNoise = (first: number[], second: number[]): boolean => {
    const interval = slowdownOf(first, second)?.interval;
    return !!interval && (interval.low > 1 || interval.high < 1);
  };
  const isPlainlyBelow = (quick: number[], slow: number[]): boolean =>
    Math.max(...quick) < Math.min(...slow) && isBeyondNoise(quick, slow);
  const kept = { before: NONE, after: NONE };
  if (isBeyondNoise(before, after)) return kept;
  const [early, late] = [findStraggler(before), findStraggler(after)];
  // A gain must hold with the change's worst run.
  if (isPlainlyBelow(after, without(before, early))) return { before: early, after: NONE };
  // Unless a cold cache explains it, the baseline's slow run may be what the change has cured.
  const mayGo = early === 0 || (slowdownOf(before, after)?.mean ?? 0) > 1;
  return mayGo && isPlainlyBelow(without(before, early), without(after, late))
    ? { before: early, after: late }
    : kept;
}
