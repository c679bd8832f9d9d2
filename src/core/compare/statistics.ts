import jStat from 'jstat';
import { mean, sampleStandardDeviation, sampleVariance, sum } from 'simple-statistics';
import type { Estimate, Ratio } from '../../shared/comparison';

/** The upper end of a 95% interval. */
const UPPER = 0.975;
/** `excess` keeps a side whose runs hardly differ from losing one to a trifle. */
const STRAGGLER = { leastRuns: 4, chance: 0.01, excess: 1.1 };

/** The mean of independent values, with its 95% interval by Student's t. */
export function estimateOf(values: number[]): Estimate {
  const [runs, centre] = [values.length, mean(values)];
  if (runs < 2) return { runs, mean: centre, deviation: null, interval: null };
  const deviation = sampleStandardDeviation(values);
  const margin = (jStat.studentt.inv(UPPER, runs - 1) * deviation) / Math.sqrt(runs);
  return {
    runs,
    mean: centre,
    deviation,
    interval: { low: centre - margin, high: centre + margin },
  };
}

/** After over before, by Welch's t on logarithms, since noise grows with the time that it disturbs. */
export function ratioOf(before: number[], after: number[]): Ratio | null {
  if ([before, after].some((side) => side.length === 0 || side.some((value) => value <= 0)))
    return null;
  const sides = [before.map(Math.log), after.map(Math.log)] as const;
  const difference = mean(sides[1]) - mean(sides[0]);
  if (sides.some((logs) => logs.length < 2)) return { mean: Math.exp(difference), interval: null };

  const errors = sides.map((logs) => ({
    variance: sampleVariance(logs) / logs.length,
    freedom: logs.length - 1,
  }));
  const total = sum(errors.map(({ variance }) => variance));
  const freedom = 1 / sum(errors.map(({ variance, freedom }) => (variance / total) ** 2 / freedom));
  const margin = total > 0 ? jStat.studentt.inv(UPPER, freedom) * Math.sqrt(total) : 0;
  return {
    mean: Math.exp(difference),
    interval: { low: Math.exp(difference - margin), high: Math.exp(difference + margin) },
  };
}

/**
 * The place of one time far above the rest, by Grubbs's test on logarithms, or −1. A cold cache or
 * a neighbour makes such a run, and its variance would hide any change among the others.
 */
export function findStraggler(times: number[]): number {
  if (times.length < STRAGGLER.leastRuns) return -1;
  const slowest = times.indexOf(Math.max(...times));
  const rest = times.toSpliced(slowest, 1).map(Math.log);
  const excess = Math.log(times[slowest] as number) - mean(rest);
  const t = jStat.studentt.inv(1 - STRAGGLER.chance / times.length, rest.length - 1);
  const expected = t * sampleStandardDeviation(rest) * Math.sqrt(1 + 1 / rest.length);
  return excess > Math.max(expected, Math.log(STRAGGLER.excess)) ? slowest : -1;
}
