import { describeMetric, type MetricId } from '../../shared/metrics';
import { roundToDigits } from '../store/precision';

/** Most of a large machine's noise, and seldom what a reader or a rule looks at. */
const MINOR =
  /^(cpu\.\d+\.busy|net\..+\.\w+|disk\..+\.(\w+Ops|queue)|gpu\..+\.(pcie\w+|memClock|temperature|throttlePower))$/;
/** Rules add these up, or take their differences. */
const COUNTED = /^job\.(age|readTotal|steps|stepsTimed|stepTime(Sum|Squares)|workerStarts)$/;
/** `roundToDigits` leaves fractions alone. */
const FRACTION_SCALE = 1e6;

export function isMinor(id: MetricId): boolean {
  return MINOR.test(id);
}

/** To what the page shows of a figure. Sizes keep a digit more, for forecasts. */
export function roundingOf(id: MetricId): (value: number) => number {
  const { unit } = describeMetric(id);
  if (COUNTED.test(id)) return (value) => value;
  if (id.startsWith('job.time.')) return (value) => Math.round(value * 10) / 10;
  if (unit === 'percent' || unit === 'watts' || unit === 'celsius') return Math.round;
  const digits = unit === 'bytes' ? 4 : 3;
  return (value) => roundToDigits(value * FRACTION_SCALE, digits) / FRACTION_SCALE;
}
