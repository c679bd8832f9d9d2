import { median } from 'simple-statistics';
import type { Reading } from './gpu-series';

const MOST_GPUS = 16;
/** The rows of one call come at least this many times closer together than calls do. */
const APART = 3;
const MOSTLY = 0.85;
/** A GPU is this many times more like itself a moment ago than like its neighbour. */
const ALIKE = 4;

export interface Turns {
  count: number;
  /** A longer pause begins a new turn. */
  pauseMs: number;
}

const COUNTS = Array.from({ length: MOST_GPUS - 1 }, (_, at) => at + 2);

/** One call of nvidia-smi writes all its rows within moments. */
function byTime(times: number[]): Turns | undefined {
  const steps = times.slice(1).map((time, at) => time - (times[at] as number));
  // Times cut to the minute group one GPU's rows in the same way.
  if (times.every((time) => time % 60_000 === 0)) return undefined;
  for (const count of COUNTS.filter((each) => each < times.length)) {
    const between = steps.filter((_, at) => (at + 1) % count === 0);
    const pauseMs = median(between) / APART;
    const within = steps.filter((_, at) => (at + 1) % count !== 0);
    const holds = (some: number[], test: (step: number) => boolean): boolean =>
      some.filter(test).length >= some.length * MOSTLY;
    const calls = Math.ceil(within.length / (count - 1));
    const pausesWithin = within.filter((step) => Math.abs(step) > pauseMs).length;
    if (
      holds(between, (step) => step > pauseMs) &&
      pausesWithin <= calls * (1 - MOSTLY) &&
      between.length > (pauseMs > 0 && within.every((step) => step < 100) ? 0 : 2)
    )
      return { count, pauseMs };
  }
  return undefined;
}

/** Temperatures, sizes and names change slowly, so they repeat with the number of GPUs. */
function byLevels(readings: Reading[]): Turns | undefined {
  const unlike = (lag: number): number =>
    readings.slice(lag).reduce((sum, { name, values }, at) => {
      const before = readings[at] as Reading;
      const degrees = Math.abs((values.temperature ?? 0) - (before.values.temperature ?? 0));
      const differs = (field: 'memUsed' | 'memTotal'): number =>
        +(values[field] !== before.values[field]);
      return (
        sum +
        Math.min(5, degrees) / 2 +
        differs('memUsed') +
        differs('memTotal') +
        +(name !== before.name)
      );
    }, 0) /
    (readings.length - lag);
  const neighbours = unlike(1);
  const count = COUNTS.find(
    (lag) => lag * 3 <= readings.length && neighbours >= 0.4 && unlike(lag) * ALIKE < neighbours,
  );
  return count ? { count, pauseMs: Infinity } : undefined;
}

/** How many GPUs take turns in rows that do not say whose they are. `calls` are rows between headings. */
export function countGpus(readings: Reading[], calls: number[]): Turns {
  const [count = 0] = calls;
  if (calls.length > 1 && count <= MOST_GPUS && calls.every((each) => each === count))
    return { count, pauseMs: Infinity };
  const times = readings.flatMap(({ time }) => time ?? []);
  return byTime(times) ?? byLevels(readings) ?? { count: 1, pauseMs: Infinity };
}
