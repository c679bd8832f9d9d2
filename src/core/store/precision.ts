import { describeMetric, type MetricId, type Unit } from '../../shared/metrics';

export interface Precision {
  decimals: number;
  /** Significant digits, for figures whose noise grows with their size. */
  digits?: number;
}

const BY_UNIT: Record<Unit, Precision> = {
  percent: { decimals: 1 },
  // Exact, since forecasts look for a small slope on a large total.
  bytes: { decimals: 0 },
  bytesPerSecond: { decimals: 0, digits: 4 },
  hertz: { decimals: 0, digits: 4 },
  perSecond: { decimals: 2 },
  cores: { decimals: 3 },
  count: { decimals: 2 },
  milliseconds: { decimals: 2 },
  watts: { decimals: 0 },
  celsius: { decimals: 0 },
};

const EXCEPTIONS: [RegExp, Precision][] = [
  // Most of a large machine's noise, and no rule looks closer.
  [/^cpu\.\d+\.busy$/, { decimals: 0 }],
  [/^job\.time\./, { decimals: 2 }],
  // Summed into counts, which a week of rounding must not move.
  [/^job\.(steps|stepsTimed|workerStarts)$/, { decimals: 6 }],
  // The spread of step times is the small difference of these.
  [/^job\.stepTime(Sum|Squares)$/, { decimals: 9 }],
];

export function isDeclared(id: string): id is MetricId {
  try {
    describeMetric(id as MetricId);
    return true;
  } catch {
    return false;
  }
}

export function precisionOf(id: MetricId): Precision {
  return EXCEPTIONS.find(([pattern]) => pattern.test(id))?.[1] ?? BY_UNIT[describeMetric(id).unit];
}

/** Looked up, since working out a power costs more than all the rest of storing a figure. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => 10 ** exponent);

/** Leaves a value of up to that many whole digits as it is. */
export function roundToDigits(value: number, digits: number): number {
  const exponent = Math.floor(Math.log10(Math.abs(value))) + 1 - digits;
  if (!(exponent > 0)) return value;
  const step = POWERS_OF_TEN[exponent] ?? 10 ** exponent;
  return Math.round(value / step) * step;
}
