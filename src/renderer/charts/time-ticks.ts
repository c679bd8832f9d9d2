import { formatDuration } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import { fractionOf, timeAt } from '../state/viewport';

export interface Tick {
  /** From 0 at the left to 1 at the right. */
  at: number;
  label: string;
  /** Goes before the label, where no other tick names the day. */
  day?: string;
}

/** A live axis that is this long gives times of day, by which the past is remembered. */
export const LEAST_DATED_MS = 3_600_000;

const DAY_MS = 86_400_000;
const STEPS_MS = [
  ...[0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * 60_000),
];

/** The shortest round step that crosses the span in `maxSteps`. */
export function stepFor(spanMs: number, maxSteps: number): number {
  const leastMs = spanMs / maxSteps;
  return STEPS_MS.find((step) => step >= leastMs) ?? Math.ceil(leastMs / DAY_MS) * DAY_MS;
}

function timesIn({ from, to }: TimeRange, origin: number, stepMs: number): number[] {
  const first = Math.ceil((from - origin) / stepMs);
  const length = Math.floor((to - origin) / stepMs) - first + 1;
  return Array.from({ length }, (_, index) => origin + (first + index) * stepMs);
}

type Label = (time: number) => string;

export function evenTicks(range: TimeRange, origin: number, stepMs: number, label: Label): Tick[] {
  return timesIn(range, origin, stepMs).map((time) => ({
    at: fractionOf(range, time),
    label: label(time),
  }));
}

/** At round local times, on both sides of a change to or from daylight saving. */
export function localTicks(range: TimeRange, stepMs: number, label: Label): Tick[] {
  const offsetAt = (time: number) => new Date(time).getTimezoneOffset() * 60_000;
  const offsets = new Set([0, 0.25, 0.5, 0.75, 1].map((at) => offsetAt(timeAt(range, at))));
  return [...offsets]
    .flatMap((offset) => timesIn(range, offset, stepMs).filter((time) => offsetAt(time) === offset))
    .sort((a, b) => a - b)
    .filter((time, index, all) => time - (all[index - 1] ?? -Infinity) > stepMs / 2)
    .map((time) => ({ at: fractionOf(range, time), label: label(time) }));
}

/** Counted back from now, so that a live axis stands still. */
export function ageTicks(spanMs: number, maxSteps: number): Tick[] {
  return evenTicks({ from: -spanMs, to: 0 }, 0, stepFor(spanMs, maxSteps), (time) =>
    time === 0 ? 'now' : `−${formatDuration(-time)}`,
  );
}
