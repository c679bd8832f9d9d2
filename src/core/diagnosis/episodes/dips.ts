import { median, quantile } from 'simple-statistics';
import type { TimeRange } from '../../../shared/frame';
import { evenIntervals } from '../recurrence';

const NARROWEST_MS = 15_000;
const LEAST_BINS = 16;
/** The norm is found even where the job kept it up for only a fifth of the time. */
const FAST_QUANTILE = 0.8;
const SLOW_BELOW = 0.8;
/** Bins are wide enough once most differ from the next by less than this share of the norm. */
const NOISE = { quantile: 2 / 3, most: 0.08 };
/** A recovery shorter than one bin, or than this share of the dip before it, does not end it. */
const RELAPSE_SHARE = 0.1;
/** Dips that cost the same within this factor may have one cause. */
const ALIKE_WITHIN = 2.5;
/** What comes back more rarely than `periodMs`, such as a nightly backup, is news each time. */
const ROUTINE = { periodMs: 6 * 3_600_000, frequentCount: 6, frequentMs: 30 * 60_000 };

export interface Paced extends TimeRange {
  pace: number;
}

export interface Dip extends Paced {
  lostMs: number;
  bins: number;
}

export interface Course {
  usual: number;
  binMs: number;
  /** In time order. */
  dips: Dip[];
}

export const lengthOf = ({ from, to }: TimeRange): number => to - from;
export const timeIn = (parts: Paced[]): number =>
  parts.reduce((sum, part) => sum + lengthOf(part), 0);

/** Parts in time order, as one. */
export function joined(parts: Paced[]): Paced {
  const work = parts.reduce((sum, part) => sum + part.pace * lengthOf(part), 0);
  return { from: parts[0]?.from ?? NaN, to: parts.at(-1)?.to ?? NaN, pace: work / timeIn(parts) };
}

export const lostIn = (parts: Paced[], usual: number): number =>
  timeIn(parts) * (1 - joined(parts).pace / usual);

/** The length of the part that the middle moment lies in, were they sorted by length. */
function usualLength(parts: Paced[]): number {
  let leftMs = timeIn(parts) / 2;
  const lengths = parts.map(lengthOf).sort((a, b) => a - b);
  return lengths.find((ms) => (leftMs -= ms) <= 0) ?? 0;
}

/** What is left over before a gap, or at the end, is too short to be compared with the rest. */
function binned(parts: Paced[], binMs: number): Paced[] {
  const bins: Paced[] = [];
  let [open, openMs]: [Paced[], number] = [[], 0];
  for (const part of parts) {
    if (part.from - (open.at(-1)?.to ?? Infinity) > binMs) [open, openMs] = [[], 0];
    open.push(part);
    openMs += lengthOf(part);
    if (openMs < binMs * 0.9) continue;
    bins.push(joined(open));
    [open, openMs] = [[], 0];
  }
  return bins;
}

function dipsIn(bins: Paced[], usual: number, binMs: number): Dip[] {
  const runs: { first: number; last: number; slow: number }[] = [];
  let unbrokenFrom = 0;
  for (const [at, bin] of bins.entries()) {
    if (bin.from - (bins[at - 1]?.to ?? Infinity) > 2 * binMs) unbrokenFrom = at;
    if (bin.pace >= usual * SLOW_BELOW) continue;
    const run = runs.at(-1);
    const goesOn =
      run && run.last >= unbrokenFrom && at - run.last - 1 <= Math.max(1, run.slow * RELAPSE_SHARE);
    if (goesOn) Object.assign(run, { last: at, slow: run.slow + 1 });
    else runs.push({ first: at, last: at, slow: 1 });
  }
  return runs.map(({ first, last, slow }) => {
    const inside = bins.slice(first, last + 1);
    return { ...joined(inside), lostMs: lostIn(inside, usual), bins: slow };
  });
}

/**
 * A job's usual pace, and where it fell clearly below that. Bins are widened until noise, and
 * counters that are printed seldom, average out. Null where they never do.
 */
export function findCourse(parts: Paced[], idle: number): Course | null {
  for (let binMs = Math.max(NARROWEST_MS, usualLength(parts)); ; binMs *= 2) {
    const bins = binned(parts, binMs);
    if (bins.length < LEAST_BINS) return null;
    const paces = bins.map(({ pace }) => pace);
    const fast = quantile(paces, FAST_QUANTILE);
    const changes = paces.slice(1).map((pace, at) => Math.abs(pace - (paces[at] as number)));
    if (fast <= idle || quantile(changes, NOISE.quantile) > fast * NOISE.most) continue;
    const usual = median(paces.filter((pace) => pace >= fast * SLOW_BELOW));
    return { usual, binMs, dips: dipsIn(bins, usual, binMs) };
  }
}

/** Whether dips like it come evenly or often, as checkpoints and evaluation do. */
export function isRoutine(dip: Dip, { dips, binMs }: Course): boolean {
  const moments = dips
    .filter(({ lostMs }) => Math.max(lostMs / dip.lostMs, dip.lostMs / lostMs) <= ALIKE_WITHIN)
    .map(({ from, to }) => (from + to) / 2);
  const meanMs = ((moments.at(-1) ?? 0) - (moments[0] ?? 0)) / (moments.length - 1);
  if (moments.length >= ROUTINE.frequentCount && meanMs <= ROUTINE.frequentMs) return true;
  return meanMs <= ROUTINE.periodMs && evenIntervals(moments, binMs) !== null;
}

/** The run of parts that lies furthest below this pace in all, which places a dip's edges. */
export function slowestRun(parts: Paced[], pace: number): Paced[] {
  let best = { first: 0, pastLast: 0, shortfall: 0 };
  let [first, shortfall] = [0, 0];
  for (const [at, part] of parts.entries()) {
    if (shortfall <= 0) [first, shortfall] = [at, 0];
    shortfall += (pace - part.pace) * lengthOf(part);
    if (shortfall > best.shortfall) best = { first, pastLast: at + 1, shortfall };
  }
  return parts.slice(best.first, best.pastLast);
}
