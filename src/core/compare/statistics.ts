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

/**
 * The mean after over the mean before. Its interval is Welch's t on that ratio's logarithm, whose
 * variance is the sum of the means' relative ones.
 */
export function ratioOf(before: number[], after: number[]): Ratio | null {
  const sides = [before, after];
  if (sides.some((side) => side.length === 0 || mean(side) <= 0)) return null;
  const ratio = mean(after) / mean(before);
  if (sides.some((side) => side.length < 2)) return { mean: ratio, interval: null };

  const errors = sides.map((side) => ({
    variance: sampleVariance(side) / side.length / mean(side) ** 2,
    freedom: side.length - 1,
  }));
  const total = sum(errors.map(({ variance }) => variance));
  const freedom = 1 / sum(errors.map(({ variance, freedom }) => (variance / total) ** 2 / freedom));
  const margin = total > 0 ? jStat.studentt.inv(UPPER, freedom) * Math.sqrt(total) : 0;
  return {
    mean: ratio,
    interval: { low: ratio / Math.exp(margin), high: ratio * Math.exp(margin) },
  };
}
