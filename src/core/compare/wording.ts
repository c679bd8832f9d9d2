/** The words and figures of a comparison, for the terminal and the window alike. */
import type { Basis, Estimate, Measure, Ratio } from '../../shared/comparison';
import { format, formatDuration, UNKNOWN_FIGURE } from '../../shared/format';

interface MeasureLook {
  label: string;
  better: 'lower' | 'higher';
  /** The words for a rise and a fall. */
  change: { up: string; down: string };
  format(value: number): string;
}

const threeDigits = (value: number): string =>
  value >= 100 ? format(value, 'count') : String(Number(value.toPrecision(3)));

const asShare = (share: number, morePlaces = 0): string =>
  `${Number((share * 100).toFixed((share < 0.1 ? 1 : 0) + morePlaces))}%`;

/** Finer than `formatDuration`, since a few percent matter here. */
function asTime(seconds: number): string {
  if (seconds < 0.9995) return `${threeDigits(Number((seconds * 1000).toFixed(3)))} ms`;
  return seconds < 100 ? `${threeDigits(seconds)} s` : formatDuration(seconds * 1000);
}

const memory = (label: string): MeasureLook => ({
  label,
  better: 'lower',
  change: { up: 'more', down: 'less' },
  format: (bytes) => format(bytes, 'bytes'),
});

export const MEASURE_LOOKS: Record<Measure, MeasureLook> = {
  wallSeconds: {
    label: 'Wall time',
    better: 'lower',
    change: { up: 'slower', down: 'faster' },
    format: asTime,
  },
  stepsPerSecond: {
    label: 'Steps per second',
    better: 'higher',
    change: { up: 'faster', down: 'slower' },
    format: threeDigits,
  },
  stepDeviationSeconds: {
    label: 'Step-time spread',
    better: 'lower',
    change: { up: 'more', down: 'less' },
    format: asTime,
  },
  peakMemoryBytes: memory('Peak memory'),
  peakGpuMemoryBytes: memory('Peak VRAM'),
};

/** "steps per second" or "wall time". */
export const nameBasis = (basis: Basis): string => MEASURE_LOOKS[basis].label.toLowerCase();

/** Such as "12.3 s ± 1.7%": the mean, and the standard deviation as a share of it. */
export function formatEstimate(measure: Measure, estimate: Estimate | null): string {
  if (!estimate) return UNKNOWN_FIGURE;
  const { mean, deviation } = estimate;
  const spread = deviation === null || mean === 0 ? '' : ` ± ${asShare(deviation / mean)}`;
  return MEASURE_LOOKS[measure].format(mean) + spread;
}

/** The 95% interval of a mean, such as "12.1 s to 12.6 s"; empty where it has no width to show. */
export function formatInterval(measure: Measure, estimate: Estimate | null): string {
  if (!estimate?.interval) return '';
  const { low, high } = estimate.interval;
  const [from, to] = [Math.max(0, low), high].map(MEASURE_LOOKS[measure].format);
  return from === to ? '' : `${from} to ${to}`;
}

/** From here on a change is a multiple, and below it a percentage. */
const LEAST_MULTIPLE = 1.5;

/** A factor of at least 1, as "4.2%", "15%" or "3.1×". */
export function formatFactor(
  factor: number,
  asMultiple = factor >= LEAST_MULTIPLE,
  morePlaces = 0,
): string {
  if (!asMultiple) return asShare(factor - 1, morePlaces);
  const places = (factor < 1.1 ? 2 : factor < 9.95 ? 1 : 0) + morePlaces;
  return `${places > 0 ? factor.toFixed(places) : threeDigits(Math.round(factor))}×`;
}

const isMultiple = (ratio: number): boolean => Math.max(ratio, 1 / ratio) >= LEAST_MULTIPLE;

/** A speed goes by the larger over the smaller, so that "15% slower" takes 15% longer. */
function inWords(
  measure: Measure,
  ratio: number,
  asMultiple = isMultiple(ratio),
  morePlaces = 0,
): [amount: string, direction: string] {
  const { up, down } = MEASURE_LOOKS[measure].change;
  if (ratio >= 1) return [formatFactor(ratio, asMultiple, morePlaces), up];
  const isSpeed = measure === 'wallSeconds' || measure === 'stepsPerSecond';
  return [
    formatFactor(isSpeed || asMultiple ? 1 / ratio : 2 - ratio, asMultiple, morePlaces),
    down,
  ];
}

/** Such as "3.1× faster" or "12% less", of a measure's after over before. */
export function formatChange(measure: Measure, ratio: Ratio | null): string {
  if (!ratio) return UNKNOWN_FIGURE;
  const [amount, direction] = inWords(measure, ratio.mean);
  return amount === '0%' ? 'the same' : `${amount} ${direction}`;
}

/** Its 95% interval, such as "2.9× to 3.3× faster" or "2% slower to 4% faster"; empty where there is none. */
export function formatChangeInterval(measure: Measure, ratio: Ratio | null): string {
  if (!ratio?.interval) return '';
  const { low, high } = ratio.interval;
  // In the unit of the change itself, unless that would take hundreds of percent.
  const asMultiple = isMultiple(ratio.mean) || Math.max(high, 1 / low) >= 2;
  const ends = (morePlaces: number) =>
    [
      inWords(measure, low, asMultiple, morePlaces),
      inWords(measure, high, asMultiple, morePlaces),
    ] as const;
  const [lower, upper] = ends(0);
  if (lower[0] === '0%' && upper[0] === '0%') return '';
  const [from, to] = ends(String(lower) === String(upper) ? 1 : 0);
  if (from[1] !== to[1]) return `${from.join(' ')} to ${to.join(' ')}`;
  const [near, far] = high < 1 ? [to[0], from[0]] : [from[0], to[0]];
  return `${near === far ? near : `${near} to ${far}`} ${to[1]}`;
}

/** `better` and `worse` need the whole 95% interval on one side of no change. */
export function judgeChange(
  measure: Measure,
  ratio: Ratio | null,
): 'better' | 'worse' | 'within-noise' | 'unknown' {
  if (!ratio?.interval) return 'unknown';
  const { low, high } = ratio.interval;
  if ((low <= 1 && high >= 1) || formatChange(measure, ratio) === 'the same') return 'within-noise';
  return low > 1 === (MEASURE_LOOKS[measure].better === 'higher') ? 'better' : 'worse';
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
