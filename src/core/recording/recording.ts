import type { RecordedEvent } from '../../shared/events';
import type { Frame, TimeRange } from '../../shared/frame';
import type { History, Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import { isSameProcess } from '../../shared/processes';
import { foldRows } from './fold';

const DEFAULT_MAX_ROWS = 4096;
/** The wall clock ticks in whole milliseconds and is slewed; smaller offsets are not steps. */
const CLOCK_SLACK_MS = 50;

/** What is known of one metric over one row's time. */
export interface Sample {
  start: number;
  end: number;
  mean: number;
  min: number;
  max: number;
  knownMs: number;
}

export function copyOf({ start, end, mean, min, max, knownMs }: Sample): Sample {
  return { start, end, mean, min, max, knownMs };
}

/**
 * Frames in time order; live is a recording that is still growing. Past `maxRows` the older
 * half is folded into coarser rows, so memory is bounded and no period is dropped.
 */
export class Recording {
  private readonly columns: Map<MetricId, number>;
  private readonly instances = new Map<string, string[]>();
  private rows: Row[];
  private events: RecordedEvent[];

  constructor(
    history: History = { columns: [], rows: [], events: [] },
    private readonly maxRows = DEFAULT_MAX_ROWS,
  ) {
    this.columns = new Map(history.columns.map((id, column) => [id, column]));
    this.rows = history.rows;
    this.events = history.events;
  }

  get metricIds(): MetricId[] {
    return [...this.columns.keys()];
  }

  /** The `*` of each recorded metric with the pattern `family.*.field`. */
  instancesOf(family: string, field: string): string[] {
    const pattern = `${family}.*.${field}`;
    const found =
      this.instances.get(pattern) ??
      this.metricIds
        .filter((id) => id.startsWith(`${family}.`) && id.endsWith(`.${field}`))
        .map((id) => id.slice(family.length + 1, -field.length - 1))
        .filter(Boolean);
    this.instances.set(pattern, found);
    return found;
  }

  /** From the first frame to the last; null while there are none. */
  get span(): TimeRange | null {
    const [first, last] = [this.rows[0], this.rows.at(-1)];
    return first && last ? { from: first.start, to: last.end } : null;
  }

  toHistory(): History {
    return { columns: this.metricIds, rows: this.rows, events: this.events };
  }

  append(frame: Frame): void {
    const ids = Object.keys(frame.values) as MetricId[];
    for (const id of ids) {
      if (this.columns.has(id)) continue;
      this.columns.set(id, this.columns.size);
      this.instances.clear();
    }
    const mean = new Float64Array(this.columns.size).fill(NaN);
    for (const id of ids) mean[this.columns.get(id) as number] = frame.values[id] ?? NaN;

    const last = this.rows.at(-1);
    let start = frame.time - frame.elapsedMs;
    if (last && Math.abs(start - last.end) <= CLOCK_SLACK_MS && frame.time > last.end) {
      start = last.end;
    } else if (last && start < last.end) {
      // The clock was set back: restate the past in the new clock, leaving a gap.
      this.shift(start - last.end - frame.elapsedMs);
    }
    this.rows.push({ start, end: frame.time, job: frame.job, mean });
    if (this.rows.length > this.maxRows) this.foldOlderHalf();
  }

  addEvents(events: readonly RecordedEvent[]): void {
    this.events = [...this.events, ...events].sort((a, b) => a.time - b.time);
  }

  removeMark(time: number, text: string): void {
    this.events = this.events.filter(
      (event) => !(event.kind === 'mark' && event.time === time && event.text === text),
    );
  }

  eventsIn({ from, to }: TimeRange): RecordedEvent[] {
    return this.events.filter(({ time }) => time >= from && time <= to);
  }

  /** The rows that overlap the range. */
  rowsIn(range: TimeRange): Row[] {
    const first = this.firstIndexWhere((row) => row.end > range.from);
    const pastLast = this.firstIndexWhere((row) => row.start >= range.to);
    return this.rows.slice(first, pastLast);
  }

  /** The row that covers this time; null in a gap. */
  rowAt(time: number): Row | null {
    const row = this.rows[this.firstIndexWhere(({ end }) => end >= time)];
    return row && row.start <= time ? row : null;
  }

  valueAt(id: MetricId, time: number): number | null {
    const row = this.rowAt(time);
    return row && this.valueIn(id, row);
  }

  valueIn(id: MetricId, row: Row): number | null {
    const value = row.mean[this.columns.get(id) ?? -1] ?? NaN;
    return Number.isNaN(value) ? null : value;
  }

  /** The metric's known samples among these rows. */
  samples(id: MetricId, rows: readonly Row[]): Sample[] {
    const samples: Sample[] = [];
    this.eachSample(id, rows, (sample) => samples.push(copyOf(sample)));
    return samples;
  }

  /** The same through one object that is used again, since charts pass over many and keep few. */
  eachSample(id: MetricId, rows: readonly Row[], visit: (sample: Sample) => void): void {
    const column = this.columns.get(id);
    if (column === undefined) return;
    const sample = { start: NaN, end: NaN, mean: NaN, min: NaN, max: NaN, knownMs: NaN };
    for (const { start, end, mean: means, folded } of rows) {
      const mean = means[column] ?? NaN;
      if (Number.isNaN(mean)) continue;
      sample.start = start;
      sample.end = end;
      sample.mean = mean;
      sample.min = folded ? (folded.min[column] as number) : mean;
      sample.max = folded ? (folded.max[column] as number) : mean;
      sample.knownMs = folded ? (folded.knownMs[column] as number) : end - start;
      visit(sample);
    }
  }

  private firstIndexWhere(holds: (row: Row) => boolean): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(this.rows[middle] as Row)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  private shift(byMs: number): void {
    this.rows = this.rows.map((row) => ({ ...row, start: row.start + byMs, end: row.end + byMs }));
    this.events = this.events.map((event) => ({ ...event, time: event.time + byMs }));
  }

  private foldOlderHalf(): void {
    const older = this.rows.slice(0, this.rows.length >> 1);
    const coveredMs = older.reduce((sum, row) => sum + row.end - row.start, 0);
    const widthMs = coveredMs / (this.maxRows / 8);
    const groups: Row[][] = [];
    for (const row of older) {
      const group = groups.at(-1);
      const [first, last] = [group?.[0], group?.at(-1)];
      const joins =
        first &&
        last?.end === row.start &&
        isSameProcess(first.job, row.job) &&
        row.end - first.start <= widthMs;
      if (joins) group?.push(row);
      else groups.push([row]);
    }
    this.rows = [...groups.map(foldRows), ...this.rows.slice(older.length)];
  }
}
