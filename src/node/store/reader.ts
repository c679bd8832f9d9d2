import { Recording } from '../../core/recording/recording';
import { decodeBlock, MAX_METRICS, type BlockLayout } from '../../core/store/block';
import { cover } from '../../core/store/levels';
import { planReading } from '../../core/store/plan';
import { isDeclared } from '../../core/store/precision';
import { parseEvent, parseHealth, parseJob, parseMachine } from '../../core/store/stored-json';
import type { RecordedEvent } from '../../shared/events';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { Job } from '../../shared/processes';
import { withRecordingFile } from './open';
import { TOP_LEVEL, unpack } from './schema';
import type { Statements } from './statements';

export interface StoredRecording {
  /** The range, and the earlier life of its job. Long stretches are folded. */
  recording: Recording;
  machine: Machine;
  /** As it was at the end of the range. */
  health: HealthByCollector;
  /** All that the file covers; null where it holds no sample. */
  span: TimeRange | null;
}

/** A folded row takes longer to read than a sample, so it counts for more. */
const FOLDED_ROW_COST = 2;

/** Reads the file's last run. Times are stored times, except where a name says epoch. */
class RunReader {
  private readonly run: { id: number; machine: string | null; offset: number };
  private readonly metrics: { id: number; name: MetricId }[];
  private readonly jobs: (TimeRange & { id: number; job: Job })[];
  private readonly layout: BlockLayout;
  private readonly blocks = new Map<number, Uint8Array>();

  constructor(private readonly sql: Statements) {
    this.run = sql.one('SELECT id, machine, clock_offset AS offset FROM runs ORDER BY id DESC');
    this.metrics = sql
      .all<{ id: number; name: MetricId }>('SELECT id, name FROM metrics LIMIT ?', MAX_METRICS)
      .filter(({ name }) => isDeclared(name));
    this.jobs = sql
      .all<TimeRange & { id: number; data: string }>(
        'SELECT id, start_ms AS "from", end_ms AS "to", data FROM jobs WHERE run = ?',
        this.run.id,
      )
      .map(({ data, ...rest }) => ({ ...rest, job: parseJob(data) }));
    this.layout = {
      columns: new Map(this.metrics.map(({ id }, column) => [id, column])),
      jobs: new Map(this.jobs.map(({ id, job }) => [id, job])),
    };
  }

  read(choose: (epochSpan: TimeRange) => TimeRange): StoredRecording {
    const { offset, machine } = this.run;
    const stored = this.span();
    const span = stored && { from: stored.from + offset, to: stored.to + offset };
    const epochRange = span ? choose(span) : ALL_TIME;
    const [from, to] = [epochRange.from - offset, epochRange.to - offset];
    const rows = stored
      ? this.rows({ from: Math.max(from, stored.from), to: Math.min(to, stored.to) })
      : [];
    const recording = new Recording({
      columns: this.metrics.map(({ name }) => name),
      rows: rows.map((row) => ({ ...row, start: row.start + offset, end: row.end + offset })),
      events: this.events(),
    });
    return { recording, machine: parseMachine(machine), health: this.health(to), span };
  }

  private span(): TimeRange | null {
    const finest = 'FROM blocks WHERE run = ?1 AND level = 0 ORDER BY end_ms';
    const { from, to } = this.sql.one<{ from: number | null; to: number }>(
      `SELECT (SELECT start_ms ${finest}) AS "from", (SELECT end_ms ${finest} DESC) AS "to"`,
      this.run.id,
    );
    return from === null ? null : { from, to };
  }

  private rows(range: TimeRange): Row[] {
    if (range.from >= range.to) return [];
    const plan = planReading(range, this.lifeOfMainJob(range), (part, budget) =>
      this.finestLevel(part, budget),
    );
    const rows = plan.flatMap((stretch) =>
      cover((level, part) => this.level(level, part), stretch.level, stretch),
    );
    // A sample that lies across two stretches comes with both.
    return rows.filter((row, index) => row.end !== rows[index - 1]?.end);
  }

  /** Of the job that overlaps the range most. One that changed its name is listed more than once. */
  private lifeOfMainJob(range: TimeRange): TimeRange | null {
    const lives = new Map<string, TimeRange>();
    for (const { job, from, to } of this.jobs) {
      const key = `${job.pid} ${job.startTime}`;
      const life = lives.get(key) ?? { from, to };
      lives.set(key, { from: Math.min(from, life.from), to: Math.max(to, life.to) });
    }
    const overlap = ({ from, to }: TimeRange): number =>
      Math.min(to, range.to) - Math.max(from, range.from);
    const [main] = [...lives.values()].sort((a, b) => overlap(b) - overlap(a));
    return main && overlap(main) > 0 ? main : null;
  }

  private finestLevel({ from, to }: TimeRange, budget: number): number {
    // Blocks at the two ends count by the part of them that is inside.
    const query = `SELECT total(count * 1.0 * (min(end_ms, ?4) - max(start_ms, ?3)) / (end_ms - start_ms)) AS count
      FROM blocks WHERE run = ?1 AND level = ?2 AND end_ms > ?3 AND start_ms < ?4`;
    let level = 0;
    const count = (): number =>
      this.sql.one<{ count: number }>(query, this.run.id, level, from, to).count;
    while (level < TOP_LEVEL && count() * (level > 0 ? FOLDED_ROW_COST : 1) > budget) level++;
    return level;
  }

  private level(level: number, range: TimeRange): Row[] {
    const query = `SELECT id FROM blocks
      WHERE run = ? AND level = ? AND end_ms > ? AND start_ms < ? ORDER BY end_ms`;
    return this.sql
      .all<{ id: number }>(query, this.run.id, level, range.from, range.to)
      .flatMap(({ id }) => decodeBlock(this.bytesOf(id), level > 0, this.layout, range));
  }

  private bytesOf(id: number): Uint8Array {
    const bytes =
      this.blocks.get(id) ??
      unpack(this.sql.one<{ data: Uint8Array }>('SELECT data FROM blocks WHERE id = ?', id).data);
    this.blocks.set(id, bytes);
    return bytes;
  }

  private events(): RecordedEvent[] {
    return this.sql
      .all<{ time: number; kind: string; data: string }>(
        'SELECT time_ms AS time, kind, data FROM events WHERE run = ? ORDER BY time_ms, id',
        this.run.id,
      )
      .flatMap(({ time, kind, data }) => parseEvent(kind, time + this.run.offset, data) ?? []);
  }

  private health(until: number): HealthByCollector {
    // With max(), SQLite takes the other columns from the row that has it.
    const latest = this.sql.all<{ collector: string; state: string; reason: string | null }>(
      `SELECT collector, state, reason, max(id) FROM health WHERE run = ? AND time_ms <= ?
       GROUP BY collector`,
      this.run.id,
      until,
    );
    return Object.fromEntries(
      latest.map(({ collector, state, reason }) => [collector, parseHealth(state, reason)]),
    );
  }
}

/** `range` may be a function of all that the file covers. Throws a `UsageError` that says what is wrong. */
export function readRecordingFile(
  path: string,
  range: TimeRange | ((span: TimeRange) => TimeRange) = ALL_TIME,
): StoredRecording {
  const choose = typeof range === 'function' ? range : () => range;
  return withRecordingFile(path, (sql) => new RunReader(sql).read(choose));
}
