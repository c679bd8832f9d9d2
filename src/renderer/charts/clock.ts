import type { Contents } from '../../shared/contents';
import { format, formatDuration } from '../../shared/format';
import { DEFAULT_INTERVAL_MS, type TimeRange } from '../../shared/frame';
import { lengthOf } from '../state/viewport';
import { evenTicks, localTicks, stepFor, type Tick } from './time-ticks';

/** Puts a recording's times into words. */
export interface Clock {
  /** With `fine`, to a tenth of a second. */
  moment(time: number, fine?: boolean): string;
  range(range: TimeRange): string;
  length(ms: number): string;
  ticks(range: TimeRange, maxSteps: number): Tick[];
}

const twoDigits = (value: number) => String(Math.floor(value)).padStart(2, '0');
const tenthsOf = (ms: number) => `.${Math.floor((ms % 1000) / 100)}`;
const dayOf = (time: number) => new Date(time).toDateString();

function timeOfDay(time: number, stepMs: number): string {
  const text = new Date(time).toTimeString().slice(0, stepMs < 60_000 ? 8 : 5);
  return stepMs < 1000 ? text + tenthsOf(time) : text;
}

/** Such as "Mon 4 Jan". Intl would do this too, but loads 7 MB of locale data. */
export function formatDay(time: number, withYear = false): string {
  const [weekday, month, day, year] = dayOf(time).split(' ');
  return `${weekday} ${Number(day)} ${month}${withYear ? ` ${year}` : ''}`;
}

/** The day goes without saying while it is that of `usual`. */
function dated(time: number, stepMs: number, usual = Date.now()): string {
  const text = timeOfDay(time, stepMs);
  return dayOf(time) === dayOf(usual) ? text : `${formatDay(time)}, ${text}`;
}

export const WALL_CLOCK: Clock = {
  moment: (time, fine) => dated(time, fine ? 100 : 1000),
  range({ from, to }) {
    const stepMs = to - from < 3_600_000 ? 1000 : 60_000;
    if (dayOf(from) === dayOf(to)) return `${dated(from, stepMs)}–${timeOfDay(to, stepMs)}`;
    return `${dated(from, stepMs, to)} – ${dated(to, stepMs, from)}`;
  },
  length: formatDuration,
  ticks(range, maxSteps) {
    const stepMs = stepFor(lengthOf(range), maxSteps);
    const isMidnight = (time: number) => dayOf(time - 1) !== dayOf(time);
    const ticks = localTicks(range, stepMs, (time) =>
      isMidnight(time) ? formatDay(time) : timeOfDay(time, stepMs),
    );
    const [first] = ticks;
    if (first && dayOf(range.from) === dayOf(range.to) && dayOf(range.to) !== dayOf(Date.now()))
      first.day = isMidnight(range.from) ? undefined : formatDay(range.from);
    return ticks;
  },
};

/** Time since the start, as "+1:05:30". */
export function elapsedClock(origin: number): Clock {
  function elapsed(time: number, fine = false): string {
    const ms = Math.max(0, Math.round(time - origin));
    const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
    const head = hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes;
    return `+${head}:${twoDigits((ms / 1000) % 60)}${fine ? tenthsOf(ms) : ''}`;
  }
  return {
    moment: elapsed,
    range: ({ from, to }) => `${elapsed(from)} to ${elapsed(to)}`,
    length: formatDuration,
    ticks(range, maxSteps) {
      const stepMs = stepFor(lengthOf(range), maxSteps);
      return evenTicks(range, origin, stepMs, (time) => elapsed(time, stepMs < 1000));
    },
  };
}

/** Counts samples, from 1. A log without times is laid out at the default interval. */
function sampleClock(origin: number): Clock {
  const count = (ms: number) => Math.max(1, Math.ceil(ms / DEFAULT_INTERVAL_MS));
  const numberAt = (time: number) => format(count(time - origin), 'count');
  return {
    moment: (time) => `sample ${numberAt(time)}`,
    range: ({ from, to }) => `samples ${numberAt(from + 1)}–${numberAt(to)}`,
    length: (ms) => `${format(count(ms), 'count')} ${count(ms) === 1 ? 'sample' : 'samples'}`,
    ticks(range, maxSteps) {
      const least = count(lengthOf(range) / maxSteps);
      const decade = 10 ** Math.floor(Math.log10(least));
      const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
      const middle = origin - DEFAULT_INTERVAL_MS / 2;
      return evenTicks(range, middle, step * DEFAULT_INTERVAL_MS, (time) => `#${numberAt(time)}`);
    },
  };
}

const clocks = new WeakMap<Contents, Clock>();

export function clockOf(contents?: Contents): Clock {
  if (!contents?.span || contents.times === 'clock') return WALL_CLOCK;
  const make = contents.times === 'elapsed' ? elapsedClock : sampleClock;
  const clock = clocks.get(contents) ?? make(contents.span.from);
  clocks.set(contents, clock);
  return clock;
}
