import type { Contents } from '../../../shared/contents';
import { formatDuration } from '../../../shared/format';
import { DEFAULT_INTERVAL_MS } from '../../../shared/frame';
import type { Intervals } from '../column-table';
import { quote } from '../text/lines';
import { fromWallClock, unwrap } from './local-time';
import { intervalsOf, resolutionOf, spreadTies } from './spacing';
import { DAY_MS, HOUR_MS, type Dated } from './stamps';

export interface Clock {
  times: Float64Array;
  known: Contents['times'];
  /** Of the stamps as they were written. */
  resolutionMs: number;
  notes: string[];
}

export interface Timeline {
  intervals: Intervals;
  known: Contents['times'];
  notes: string[];
}

/** Stamps as epoch times where they can be, in the file's order. `settle` says how to give the date order. */
export function clockOf({ kind, times, doubt }: Dated, settle: string): Clock {
  const resolutionMs = resolutionOf(times);
  const elapsed = (counted: Float64Array, ...notes: string[]): Clock => {
    const origin = counted.reduce((least, time) => Math.min(least, time), Infinity);
    return { times: counted.map((time) => time - origin), known: 'elapsed', resolutionMs, notes };
  };
  if (kind === 'elapsed')
    return elapsed(times, 'Its times are plain numbers, and count from its start.');
  if (kind === 'daily' || kind === 'hourly')
    return elapsed(
      unwrap(times, kind === 'daily' ? DAY_MS : HOUR_MS),
      'Its times have no date, so they count from its start.',
    );

  const local = kind === 'local' ? fromWallClock(times) : null;
  const placed = local?.times ?? times;
  const changed = local?.changes ? ['The clocks changed during it, which is allowed for.'] : [];
  if (doubt?.settled === 'one day')
    return elapsed(
      placed,
      `${quote(doubt.date)} may have the day or the month first, so times count from its start. ${settle}`,
      ...changed,
    );
  const notes = [
    ...(doubt
      ? [`Dates such as ${quote(doubt.date)} are read so that days follow each other.`]
      : []),
    ...(local ? ['Its times have no zone, and are taken for local time.'] : []),
    ...changed,
  ];
  return { times: placed, known: 'clock', resolutionMs, notes };
}

function withoutTimes(count: number, why: string, intervalMs?: number): Timeline {
  const stepMs = intervalMs ?? DEFAULT_INTERVAL_MS;
  const starts = Float64Array.from({ length: count }, (_, at) => at * stepMs);
  const intervals = { starts, ends: starts.map((start) => start + stepMs) };
  const note = intervalMs
    ? `${why} Each sample stands for ${formatDuration(intervalMs)}, as given.`
    : `${why} Its length is unknown: give the time between samples, like --interval 1s.`;
  return { intervals, known: intervalMs ? 'elapsed' : 'order', notes: [note] };
}

/** Lays out readings of a moment. The clock's times must not fall. */
export function timelineOf(count: number, clock: Clock | null, intervalMs?: number): Timeline {
  if (count < 2) return withoutTimes(count, 'It holds a single moment.', intervalMs);
  if (!clock) return withoutTimes(count, 'It has no times.', intervalMs);
  const times = spreadTies(clock.times, clock.resolutionMs);
  if (!times) return withoutTimes(count, 'Its times are too coarse to use.', intervalMs);
  const { gapsMs, ...intervals } = intervalsOf(times);
  const longest = formatDuration(gapsMs.reduce((most, gap) => Math.max(most, gap), 0));
  const notes = [
    `Samples are ${formatDuration(intervals.weightMs)} apart${intervalMs ? ', so the interval given is not used' : ''}.`,
    gapsMs.length === 1 && `A gap of ${longest} is left out of the figures.`,
    gapsMs.length > 1 && `${gapsMs.length} gaps of up to ${longest} are left out of the figures.`,
    times !== clock.times &&
      `Times are rounded to ${formatDuration(clock.resolutionMs)}, so samples that share one are spread evenly.`,
  ].filter((note) => note !== false);
  return { intervals, known: clock.known, notes: [...notes, ...clock.notes] };
}
