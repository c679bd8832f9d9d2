import { bare, figureIn, numberOf } from '../text/numbers';
import { parseDate, type DateOrder } from './dates';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const STAMP =
  /^(?:(.*?\w)[\sT,_]+)??(\d\d?):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([ap]m)?\s*(Z|UTC|GMT|[A-Z]{3,4})?\s*(?:([+-]\d\d):?(\d\d)?)?(?:\s+(\d{4}))?$/i;
const LONGEST_STAMP = 64;
/** Spreadsheets count days, and this is 1970. */
const SERIAL_DAYS = { atEpoch: 25_569, from: 36_526, to: 73_051 };
/** From 2001 to 2096, in seconds. */
const EPOCH_SECONDS = { from: 1e9, to: 4e9 };
/** Two readings of the same dates differ this much in length when one takes days for months. */
const CLEARLY_SHORTER = 10;
const MOST_DATES = 4000;

/** `local` has a date but no zone. `daily` and `hourly` start again from zero that often. */
export type StampKind = 'absolute' | 'local' | 'daily' | 'hourly' | 'elapsed';

export interface Dated {
  kind: StampKind;
  /** For `local`, as if in UTC. */
  times: Float64Array;
  /** A date whose day cannot be told from its month. */
  doubt?: { date: string; settled: 'by sequence' | 'one day' | 'no' };
}

/** Reads one log's timestamps. Dates are settled last, when all of them are known. */
export class StampReader {
  private kind: StampKind | undefined;
  /** Until then, each date stands for a day of its own: every third, to leave room for zones. */
  private readonly dates = new Map<string, number>();

  constructor(private readonly order?: DateOrder) {}

  /** A stand-in for the time, to be given to `resolve`; NaN if this is none. */
  read(cell: string, countsMilliseconds = false): number {
    const text = bare(cell);
    if (text.length > LONGEST_STAMP) return NaN;
    const match = STAMP.exec(text);
    if (!match) return this.readNumber(text, countsMilliseconds ? 1 : 1000);
    const [, day, first, second, third, fraction = '', half, zone, zoneHours, zoneMinutes, year] =
      match;
    // Excel shows a time with milliseconds as 36:10.2.
    const hourly = third === undefined && fraction !== '';
    let hours = hourly ? 0 : Number(first);
    const [minutes, seconds] = hourly
      ? [+(first ?? 0), +(second ?? 0)]
      : [+(second ?? 0), +(third ?? 0)];
    if (half) hours = (hours % 12) + (/p/i.test(half) ? 12 : 0);
    if (hours > 23 || minutes > 59 || seconds > 60) return NaN;
    const clockMs =
      ((hours * 60 + minutes) * 60 + seconds) * 1000 + Math.round(+`0.${fraction.slice(1)}` * 1000);
    if (day === undefined) return this.as(hourly ? 'hourly' : 'daily', clockMs);

    const zoned = zoneHours !== undefined || /^(?:z|utc|gmt)$/i.test(zone ?? '');
    const east = zoneHours?.startsWith('-') ? -1 : 1;
    const zoneMs = zoned ? (+(zoneHours ?? 0) * 60 + east * +(zoneMinutes ?? 0)) * 60_000 : 0;
    const dayMs = this.placeOf(year ? `${day} ${year}` : day);
    return Math.abs(zoneMs) < DAY_MS
      ? this.as(zoned ? 'absolute' : 'local', dayMs + clockMs - zoneMs)
      : NaN;
  }

  resolve(standIns: ArrayLike<number>): Dated {
    const kind = this.kind ?? 'elapsed';
    const dates = [...this.dates.keys()];
    if (dates.length === 0) return { kind, times: Float64Array.from(standIns) };
    const extent = (days: number[]): number => Math.max(...days) - Math.min(...days);
    const [days = dates.map((date) => this.dayOf(date)), other] = this.orders
      .map((order) => dates.map((date) => parseDate(date, order)))
      .filter((reading) => !reading.some(Number.isNaN))
      .sort((a, b) => extent(a) - extent(b));
    const times = Float64Array.from(standIns, (standIn) => {
      const place = Math.floor(standIn / (3 * DAY_MS));
      return (days[place] as number) + standIn - (3 * place + 1) * DAY_MS;
    });
    const date = dates.find((_, at) => other && other[at] !== days[at]);
    if (!other || date === undefined) return { kind, times };
    const bySequence = extent(days) * CLEARLY_SHORTER < extent(other);
    const settled = bySequence ? 'by sequence' : extent(other) === 0 ? 'one day' : 'no';
    return { kind, times, doubt: { date, settled } };
  }

  private get orders(): DateOrder[] {
    return this.order ? [this.order] : ['dmy', 'mdy'];
  }

  private dayOf(date: string): number {
    return this.orders.map((order) => parseDate(date, order)).find(Number.isFinite) ?? NaN;
  }

  private placeOf(date: string): number {
    if (!this.dates.has(date)) {
      if (this.dates.size >= MOST_DATES || Number.isNaN(this.dayOf(date))) return NaN;
      this.dates.set(date, (3 * this.dates.size + 1) * DAY_MS);
    }
    return this.dates.get(date) as number;
  }

  private readNumber(text: string, unitMs: number): number {
    const { digits = '', unit = '' } = figureIn(text) ?? {};
    const value = unit === '' || unit === 's' ? numberOf(digits) : NaN;
    if (!(value >= 0) || this.dates.size > 0) return NaN;
    if (this.kind !== 'elapsed') {
      const perSecond = [1, 1e3, 1e6, 1e9].find(
        (each) => value / each >= EPOCH_SECONDS.from && value / each < EPOCH_SECONDS.to,
      );
      if (perSecond) return this.as('absolute', Math.round((value / perSecond) * 1000));
      const isSerial = value >= SERIAL_DAYS.from && value < SERIAL_DAYS.to;
      if (isSerial && (this.kind === 'local' || /[.,]\d{4}/.test(digits)))
        return this.as('local', Math.round((value - SERIAL_DAYS.atEpoch) * DAY_MS));
    }
    return value < EPOCH_SECONDS.from ? this.as('elapsed', Math.round(value * unitMs)) : NaN;
  }

  /** A log keeps to the kind that it began with, so the stump of a cut stamp is no time. */
  private as(kind: StampKind, time: number): number {
    if (Number.isNaN(time)) return NaN;
    this.kind ??= kind;
    return kind === this.kind ? time : NaN;
  }
}

/** The kind of time that a cell holds, if any. A small number counts as `elapsed`. */
export function stampKindOf(cell: string): StampKind | null {
  const reader = new StampReader();
  return Number.isNaN(reader.read(cell)) ? null : reader.resolve([]).kind;
}
