import { median } from 'simple-statistics';
import type { Intervals } from '../column-table';

/** What a spreadsheet or `date` leaves of a time, coarsest first. */
const RESOLUTIONS_MS = [60_000, 1000, 100];
/** One late or lost sample is no gap. */
const GAP = { timesUsual: 2.5, leastExtraMs: 1500 };
const NEIGHBOURS = 5;

function stepsOf(times: Float64Array): Float64Array {
  return times.subarray(1).map((time, at) => time - (times[at] as number));
}

/** The coarsest unit that all the times are whole multiples of. */
export function resolutionOf(times: Float64Array): number {
  return RESOLUTIONS_MS.find((unit) => times.every((time) => time % unit === 0)) ?? 1;
}

/** Spreads samples that share a rounded time over it. Null where too little of the times is left. */
export function spreadTies(times: Float64Array, resolutionMs: number): Float64Array | null {
  const firsts: number[] = [];
  times.forEach((time, at) => time !== times[at - 1] && firsts.push(at));
  if (firsts.length === times.length) return times;
  const counts = firsts.map((first, at) => (firsts[at + 1] ?? times.length) - first);
  const usualStep = firsts.length > 2 && median([...stepsOf(times).filter((step) => step > 0)]);
  const usualCount = usualStep && median(counts.slice(1, -1));
  // Only a whole minute, or second, tells how many samples one holds.
  if (!usualCount || (usualCount > 1 && usualStep > resolutionMs)) return null;
  const spread = new Float64Array(times.length);
  firsts.forEach((first, group) => {
    const count = counts[group] as number;
    const time = times[first] as number;
    const begins = time - (times[first - 1] ?? -Infinity) > resolutionMs;
    const ends = (times[first + count] ?? Infinity) - time > resolutionMs;
    const slots = begins || ends ? Math.max(count, usualCount) : count;
    const skipped = begins && !ends ? slots - count : 0;
    for (let at = 0; at < count; at++) {
      const offsetMs = ((skipped + at) * resolutionMs) / slots;
      spread[first + at] = time + (slots < resolutionMs ? Math.round(offsetMs) : offsetMs);
    }
  });
  return spread;
}

/**
 * Gives each reading the time since the one before, or the usual interval after a gap. The first
 * two share theirs, so that a log lasts from its first reading to its last.
 */
export function intervalsOf(times: Float64Array): Required<Intervals> & { gapsMs: number[] } {
  const steps = stepsOf(times);
  const usualMs = steps.toSorted()[(steps.length - 1) >> 1] as number;
  const isGap = (step: number, usual: number): boolean =>
    step > Math.max(usual * GAP.timesUsual, usual + GAP.leastExtraMs);
  const [starts, ends] = [times.slice(), times.slice()];
  const gapsMs: number[] = [];
  steps.forEach((step, at) => {
    let lengthMs = step;
    if (isGap(step, usualMs)) {
      // The logger may have been started again with a longer interval.
      const around = steps.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1).sort();
      const nearbyMs = around[(around.length - 1) >> 1] as number;
      if (isGap(step, nearbyMs)) lengthMs = nearbyMs;
    }
    if (lengthMs < step) gapsMs.push(step);
    starts[at + 1] = (times[at + 1] as number) - lengthMs;
    if (at > 0) return;
    ends[0] = (times[0] as number) + (Math.floor(lengthMs / 2) || lengthMs / 2);
    starts[1] = Math.max(starts[1] as number, ends[0]);
  });
  return { starts, ends, weightMs: usualMs, gapsMs };
}
