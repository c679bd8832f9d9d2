import { formatChangeInterval } from '../../core/compare/wording';
import { MEASURES, type Comparison, type Measure, type Side } from '../../shared/comparison';
import { WAITS } from '../charts/waits';

/** Those that either side has. */
export function measuresIn({ measures }: Comparison): Measure[] {
  return MEASURES.filter((measure) => measures[measure].before ?? measures[measure].after);
}

/** Whole percentages of a side's time, in the order of `WAITS`. */
export function percentsOf(timeShares: Side['timeShares']): number[] {
  return WAITS.map(({ id }) => Math.round(100 * (timeShares[id] ?? 0)));
}

export function certaintyOf({ basis, measures }: Comparison): string | null {
  if (!basis) return null;
  const { ratio } = measures[basis];
  if (!ratio?.interval)
    return 'One run cannot tell a change from noise. Record several with stallwatch run --repeat 5.';
  const interval = formatChangeInterval(basis, ratio);
  return interval && `95% confidence interval: ${interval}.`;
}
