import { asReadings } from '../../core/archive/readings';
import { Recording } from '../../core/recording/recording';
import { decodeBlock, encodeBlock, MAX_METRICS } from '../../core/store/block';
import { coarsen, coarsenAnyway } from '../../core/store/levels';
import { isDeclared, precisionOf, type Precision } from '../../core/store/precision';
import {
  decodeProcessSamples,
  encodeProcessSamples,
  sampleProcess,
  type ProcessSample,
} from '../../core/store/process-samples';
import type { Frame } from '../../shared/frame';
import type { History, Row } from '../../shared/history';
import { describeMetric, type MetricId } from '../../shared/metrics';
import type { Job, ProcessesAt } from '../../shared/processes';
import { readingMsOf } from './about';
import type { Entry } from './protocol';
import { isRolling, TOP_LEVEL } from './schema';
import { StateWriter } from './state-writer';
import type { Statements } from './statements';
import { Tail } from './tail';

const FULL_BLOCK_ROWS = 128;
const FULL_PROCESS_SAMPLES = 512;
/** Keeps whatever a later release has stored of a metric that this one does not know. */
const FINEST: Precision = { decimals: 9 };
/** A copy of a log must give the log's figures. Their common factor keeps the spare places free. */
const AS_LOGGED: Precision = { decimals: 3 };

/**
 * Adds to one run, inside the caller's transaction. All that it remembers is read from the file,
 * so after a rollback a new one carries on.
 */
export class RunWriter {
  readonly state: StateWriter;
  private readonly isRolling: boolean;
  private readonly readingMs: number | undefined;
  private readonly metricIds: MetricId[] = [];
  private readonly precisions: Precision[] = [];
  private readonly columns = new Map<number, number>();
  private readonly jobs = new Map<number, Job>();
  private readonly jobNumbers = new Map<string, number>();
  /** By level. */
  private readonly tails: Tail[];
  private readonly processTail: Tail;
  /** Epoch time less stored time. Setting the clock back moves this, and no stored row. */
  private clockOffset: number;
  private lastEnd: number | null;
  private updates: number;

  constructor(
    private readonly sql: Statements,
    private readonly run: number,
  ) {
    this.state = new StateWriter(sql, run);
    this.isRolling = isRolling(sql);
    this.readingMs = readingMsOf(sql);
    const state = sql.one<{ offset: number; updates: number; lastEnd: number | null }>(
      `SELECT clock_offset AS offset, updates,
         (SELECT max(end_ms) FROM blocks WHERE run = runs.id AND level = 0) AS lastEnd
       FROM runs WHERE id = ?`,
      run,
    );
    [this.clockOffset, this.updates, this.lastEnd] = [state.offset, state.updates, state.lastEnd];
    for (const { name } of sql.all<{ name: MetricId }>('SELECT name FROM metrics ORDER BY id'))
      this.rememberMetric(name);
    const jobs = sql.all<{ id: number; data: string }>(
      'SELECT id, data FROM jobs WHERE run = ?',
      run,
    );
    for (const { id, data } of jobs) this.rememberJob(id, data);
    this.tails = Array.from(
      { length: TOP_LEVEL + 1 },
      (_, level) => new Tail(sql, 'blocks', { run, level }, FULL_BLOCK_ROWS),
    );
    this.processTail = new Tail(sql, 'processes', { run }, FULL_PROCESS_SAMPLES);
  }

  /** In epoch time; null while there is no sample. */
  get savedUntil(): number | null {
    return this.lastEnd === null ? null : this.lastEnd + this.clockOffset;
  }

  /** Takes entries that count from 1 again, from a sampler that knows nothing of the last one's. */
  startOver(): void {
    this.updates = 0;
    this.state.endRivalries(this.justAfterEnd);
  }

  add(entries: readonly Entry[]): void {
    const rows: Row[] = [];
    const samples: ProcessSample[] = [];
    for (const {
      number,
      frame,
      jobProcesses = [],
      machine,
      health,
      events = [],
      ...entry
    } of entries) {
      if (number <= this.updates) continue;
      this.updates = number;
      if (frame) rows.push(this.place(frame));
      // Until a frame comes, a clock that was set back would put this among the earlier samples.
      const time = frame
        ? this.storedTime(frame.time)
        : Math.max(this.storedTime(entry.time), this.justAfterEnd);
      for (const row of jobProcesses) samples.push(sampleProcess(time, row));
      if (machine) this.state.setMachine(machine, time - Math.round(frame?.elapsedMs ?? 0));
      if (health) this.state.addHealth(health, time);
      for (const event of events) this.state.addEvent(event, this.storedTime(event.time));
    }
    this.store(rows, samples);
    this.sql.run(
      'UPDATE runs SET clock_offset = ?, updates = ? WHERE id = ?',
      this.clockOffset,
      this.updates,
      this.run,
    );
  }

  /** Adds samples that already have their places in time, as those of another recording do. */
  addHistory({ columns, rows, events }: History, lists: readonly ProcessesAt[]): void {
    this.addMetrics(columns);
    const places = this.metricIds.map((id) => columns.indexOf(id));
    const isInOrder = places.length === columns.length && places.every((place, at) => place === at);
    const placed = rows.map(({ job, mean, ...row }): Row => {
      // Stored times are whole milliseconds.
      const start = Math.max(this.storedTime(row.start), this.lastEnd ?? -Infinity);
      this.lastEnd = Math.max(this.storedTime(row.end), start + 1);
      const line = isInOrder ? mean : new Float64Array(places.map((place) => mean[place] ?? NaN));
      return { start, end: this.lastEnd, job, mean: line };
    });
    const samples = lists.flatMap(({ time, rows: processes }) =>
      processes.map((row) => sampleProcess(this.storedTime(time), row)),
    );
    for (const event of events) this.state.addEvent(event, this.storedTime(event.time));
    this.store(placed, samples);
  }

  /** Merges each tail into one piece. */
  finish(): void {
    for (let level = 0; level <= TOP_LEVEL; level++) this.insertBlock(level, this.takeRows(level));
    this.addProcesses([], true);
    this.sql.run('UPDATE runs SET closed = 1 WHERE id = ?', this.run);
  }

  private get justAfterEnd(): number {
    return (this.lastEnd ?? 0) + 1;
  }

  private store(rows: Row[], samples: ProcessSample[]): void {
    this.extendJobs(rows);
    for (const part of chunks(rows, FULL_BLOCK_ROWS)) this.addRows(0, part);
    for (const part of chunks(samples, FULL_PROCESS_SAMPLES)) this.addProcesses(part);
  }

  private storedTime(epochMs: number): number {
    return Math.round(epochMs) - this.clockOffset;
  }

  /** Has a `Recording` place the frame after the last, so that the file's rows are the live ones. */
  private place(frame: Frame): Row {
    const { lastEnd } = this;
    const mean = new Float64Array();
    const before = lastEnd === null ? [] : [{ start: lastEnd, end: lastEnd, job: null, mean }];
    const recording = new Recording({ columns: [], rows: before, events: [] });
    const elapsedMs = Math.max(1, Math.round(frame.elapsedMs));
    recording.append({ time: this.storedTime(frame.time), elapsedMs, values: {}, job: frame.job });
    const { rows } = recording.toHistory();
    const shiftMs = lastEnd === null ? 0 : (rows[0] as Row).end - lastEnd;
    const { start, end } = rows.at(-1) as Row;
    this.clockOffset += shiftMs;
    this.lastEnd = end - shiftMs;
    return { start: start - shiftMs, end: this.lastEnd, job: frame.job, mean: this.line(frame) };
  }

  private line({ values }: Frame): Float64Array {
    const known = this.metricIds.reduce((sum, id) => sum + Number(id in values), 0);
    const ids = Object.keys(values);
    if (ids.length > known) this.addMetrics(ids);
    return new Float64Array(this.metricIds.map((id) => values[id] ?? NaN));
  }

  private addMetrics(ids: readonly string[]): void {
    const listed = new Set<string>(this.metricIds);
    for (const id of ids) if (!listed.has(id) && isDeclared(id)) this.addMetric(id);
  }

  private addMetric(id: MetricId): void {
    const number = this.metricIds.length;
    if (number === MAX_METRICS) return;
    this.sql.run(
      'INSERT INTO metrics (id, name, unit) VALUES (?, ?, ?)',
      number,
      id,
      describeMetric(id).unit,
    );
    this.rememberMetric(id);
  }

  private rememberMetric(id: MetricId): void {
    this.columns.set(this.metricIds.length, this.metricIds.length);
    this.metricIds.push(id);
    this.precisions.push(this.readingMs ? AS_LOGGED : isDeclared(id) ? precisionOf(id) : FINEST);
  }

  private rememberJob(id: number, data: string): void {
    this.jobs.set(id, JSON.parse(data) as Job);
    this.jobNumbers.set(data, id);
  }

  private extendJobs(rows: readonly Row[]): void {
    const ends = new Map<number, number>();
    for (const { job, start, end } of rows) {
      if (!job) continue;
      const data = JSON.stringify(job);
      if (!this.jobNumbers.has(data)) {
        const insert = 'INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?)';
        this.rememberJob(this.sql.run(insert, this.run, start, end, data), data);
      }
      ends.set(this.jobNumbers.get(data) as number, end);
    }
    for (const [id, end] of ends) this.sql.run('UPDATE jobs SET end_ms = ? WHERE id = ?', end, id);
  }

  private addRows(level: number, rows: Row[]): void {
    const tail = this.tails[level] as Tail;
    if (!tail.wouldFill(rows.length)) return void this.insertBlock(level, rows);
    const bytes = this.insertBlock(level, [...this.takeRows(level), ...rows]);
    if (level === TOP_LEVEL) return;
    // From the rounded figures, so that every level agrees with the one below.
    const decoded = this.decode(level, bytes);
    const stored = level > 0 ? decoded : asReadings(decoded, this.readingMs);
    const coarser = this.isRolling ? coarsenAnyway(stored, level) : coarsen(stored);
    for (const part of chunks(coarser, FULL_BLOCK_ROWS)) this.addRows(level + 1, part);
  }

  private insertBlock(level: number, rows: Row[]): Uint8Array {
    const numberOf = (job: Job): number => this.jobNumbers.get(JSON.stringify(job)) as number;
    const bytes = encodeBlock(rows, level > 0, this.precisions, numberOf);
    const [from, to] = [rows[0]?.start ?? 0, rows.at(-1)?.end ?? 0];
    this.tails[level]?.insert({ from, to }, rows.length, bytes);
    return bytes;
  }

  private takeRows(level: number): Row[] {
    return (this.tails[level] as Tail).take().flatMap((bytes) => this.decode(level, bytes));
  }

  private decode(level: number, bytes: Uint8Array): Row[] {
    return decodeBlock(bytes, level > 0, { columns: this.columns, jobs: this.jobs });
  }

  /** With `merge`, or when they fill it, the samples become one piece with the tail. */
  private addProcesses(added: ProcessSample[], merge = false): void {
    const tail = this.processTail;
    const earlier = merge || tail.wouldFill(added.length) ? tail.take() : [];
    const samples = [...earlier.flatMap((json) => decodeProcessSamples(String(json))), ...added];
    const times = samples.map(({ time }) => time);
    const span = { from: Math.min(...times), to: Math.max(...times) };
    tail.insert(span, samples.length, encodeProcessSamples(samples));
  }
}

function chunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}
