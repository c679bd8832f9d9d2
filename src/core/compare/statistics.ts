import jStat from 'jstat';
import { mean, sampleStandardDeviation, sampleVariance, sum } from 'simple-statistics';
import type { Estimate, Ratio } from '../../shared/comparison';

/** The upper end of a 95% interval. */
const UPPER = 0.975;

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
