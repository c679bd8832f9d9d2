import { asReadings } from '../../core/archive/readings';
import { decodeBlock, MAX_METRICS, type BlockLayout } from '../../core/store/block';
import { cover } from '../../core/store/levels';
import { planReading } from '../../core/store/plan';
import { isDeclared } from '../../core/store/precision';
import { parseJob } from '../../core/store/stored-json';
import { foldByTime, thin } from '../../core/store/thin';
import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import type { Job } from '../../shared/processes';
import { readingMsOf } from './about';
import { overlap, shifted, spanOf, type StoredRun } from './runs';
import { TOP_LEVEL, unpack } from './schema';
import type { Statements } from './statements';

/** A folded row takes longer to read than a sample, so it counts for more. */
const FOLDED_ROW_COST = 2;
/** Levels are eight times apart, so this gives a chart at least half the rows that it asks for. */
const OUTLINE_SURPLUS = 4;
const ROWS_OF_BRIEF_RUNS = 2048;

/** The blocks of run ?1 and level ?2 that overlap ?3 to ?4. Both ends are bounded in the index. */
const BLOCKS_IN_RANGE = `FROM blocks WHERE run = ?1 AND level = ?2 AND end_ms > ?3 AND start_ms < ?4
  AND end_ms <= coalesce((SELECT min(end_ms) FROM blocks WHERE run = ?1 AND level = ?2 AND end_ms >= ?4), ?4)
  ORDER BY end_ms`;

export interface StoredMetric {
  id: number;
  name: MetricId;
}

/** Those that this release knows. */
export function readMetrics(sql: Statements): StoredMetric[] {
  return sql
    .all<StoredMetric>('SELECT id, name FROM metrics LIMIT ?', MAX_METRICS)
    .filter(({ name }) => isDeclared(name));
}

/** Reads the rows of a file's runs, in epoch time, within one transaction. */
export class RowReader {
  private readonly layout: BlockLayout;
  private readonly readingMs: number | undefined;
  private readonly jobs = new Map<number, Job>();

  constructor(
    private readonly sql: Statements,
    private readonly runs: readonly StoredRun[],
    metrics: readonly StoredMetric[],
  ) {
    this.readingMs = readingMsOf(sql);
    this.layout = {
      columns: new Map(metrics.map(({ id }, column) => [id, column])),
      jobs: { get: (id) => this.job(id) },
    };
  }

  /** The range, and the earlier life of its job. */
  forDiagnosis(asked: TimeRange): Row[] {
    const range = overlap(spanOf(this.runs), asked);
    if (!range) return [];
    const plan = planReading(range, this.lifeOfMainJob(range), (part, budget) =>
      this.finestLevel(part, budget, FOLDED_ROW_COST),
    );
    const rows = plan.flatMap((stretch) => this.cover(stretch.level, stretch, ROWS_OF_BRIEF_RUNS));
    // A sample that lies across two stretches comes with both.
    return rows.filter((row, index) => row.end !== rows[index - 1]?.end);
  }

  forChart(asked: TimeRange, maxRows: number): Row[] {
    const range = overlap(spanOf(this.runs), asked);
    if (!range) return [];
    const level = this.finestLevel(range, maxRows * OUTLINE_SURPLUS);
    return thin(this.cover(level, range, maxRows), maxRows);
  }

  /** The samples of the first few blocks in the range. None once it holds no more. */
  firstSamples(range: TimeRange, blocks: number): Row[] {
    for (const [run, part] of this.partsOf(range)) {
      const ids = this.blockIds(run, 0, part, blocks);
      const rows = ids.flatMap((id) => decodeBlock(this.bytesOf(id), false, this.layout, part));
      if (rows.length > 0) return inEpochTime(rows, run);
    }
    return [];
  }

  /** Each run that has samples in the range, with its part of the range in stored time. */
  private partsOf(range: TimeRange): [StoredRun, TimeRange][] {
    return this.runs.flatMap((run): [StoredRun, TimeRange][] => {
      const part = overlap(run.span, range);
      return part ? [[run, shifted(part, -run.offset)]] : [];
    });
  }

  private cover(level: number, range: TimeRange, maxRows: number): Row[] {
    const parts = this.partsOf(range);
    return parts.flatMap(([run, part]) => {
      // A block at an end of the range is asked for twice.
      const blocks = new Map<number, Uint8Array>();
      const read = (at: number, within: TimeRange): Row[] =>
        this.blockIds(run, at, within).flatMap((id) => {
          const bytes = blocks.get(id) ?? this.bytesOf(id);
          blocks.set(id, bytes);
          const rows = decodeBlock(bytes, at > 0, this.layout, within);
          return at > 0 ? rows : asReadings(rows, this.readingMs);
        });
      const rows = inEpochTime(cover(read, level, part), run);
      // The end of each run is stored unfolded, which adds up where there are many.
      const foldsEnds = level > 0 && parts.length > 1;
      return foldsEnds ? foldByTime(rows, (range.to - range.from) / maxRows) : rows;
    });
  }

  /** Of the job that overlaps the range most. One that changed its name is listed more than once. */
  private lifeOfMainJob(range: TimeRange): TimeRange | null {
    const query = `SELECT min(start_ms) AS "from", max(end_ms) AS "to",
        min(max(end_ms), ?3) - max(min(start_ms), ?2) AS overlapMs
      FROM jobs WHERE run = ?1 AND start_ms < ?3 GROUP BY data ->> 'pid', data ->> 'startTime'
      HAVING overlapMs > 0 ORDER BY overlapMs DESC LIMIT 1`;
    const lives = this.partsOf(range).flatMap(([run, { from, to }]) =>
      this.sql
        .all<TimeRange & { overlapMs: number }>(query, run.id, from, to)
        .map(({ overlapMs, ...life }) => ({ overlapMs, life: shifted(life, run.offset) })),
    );
    return lives.sort((a, b) => b.overlapMs - a.overlapMs)[0]?.life ?? null;
  }

  private finestLevel(range: TimeRange, budget: number, foldedCost = 1): number {
    // Blocks at the two ends count by the part of them that is inside.
    const query = `SELECT total(count * 1.0 * (min(end_ms, ?4) - max(start_ms, ?3)) / (end_ms - start_ms)) AS count
      FROM (SELECT count, start_ms, end_ms ${BLOCKS_IN_RANGE} LIMIT ?5)`;
    const [parts, mostBlocks] = [this.partsOf(range), Math.min(Math.ceil(budget) + 3, 2 ** 31)];
    const count = (level: number): number =>
      parts.reduce(
        (sum, [{ id }, { from, to }]) =>
          sum + this.sql.one<{ count: number }>(query, id, level, from, to, mostBlocks).count,
        0,
      );
    let level = 0;
    while (level < TOP_LEVEL && count(level) * (level > 0 ? foldedCost : 1) > budget) level++;
    return level;
  }

  private blockIds(run: StoredRun, level: number, { from, to }: TimeRange, most = -1): number[] {
    return this.sql
      .all<{ id: number }>(`SELECT id ${BLOCKS_IN_RANGE} LIMIT ?5`, run.id, level, from, to, most)
      .map(({ id }) => id);
  }

  private bytesOf(id: number): Uint8Array {
    const query = 'SELECT data FROM blocks WHERE id = ?';
    return unpack(this.sql.one<{ data: Uint8Array }>(query, id).data);
  }

  private job(id: number): Job | undefined {
    if (!this.jobs.has(id)) {
      const [row] = this.sql.all<{ data: string }>('SELECT data FROM jobs WHERE id = ?', id);
      if (row) this.jobs.set(id, parseJob(row.data));
    }
    return this.jobs.get(id);
  }
}

function inEpochTime(rows: Row[], { offset }: StoredRun): Row[] {
  return rows.map((row) => ({ ...row, start: row.start + offset, end: row.end + offset }));
}
