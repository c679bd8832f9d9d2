import { shiftsToOrder } from '../../core/store/run-order';
import type { TimeRange } from '../../shared/frame';
import type { Statements } from './statements';

/** A run's place on its file's one time axis. */
export interface StoredRun {
  id: number;
  /** Epoch time less stored time. */
  offset: number;
  /** In epoch time, as is `reach`. Null where it holds no sample. */
  span: TimeRange | null;
  /** From the end of the run before to the start of the next: where its events can lie. */
  reach: TimeRange;
}

export function shifted({ from, to }: TimeRange, byMs: number): TimeRange {
  return { from: from + byMs, to: to + byMs };
}

/** Null where they have no time in common. */
export function overlap(one: TimeRange | null, other: TimeRange): TimeRange | null {
  if (!one) return null;
  const [from, to] = [Math.max(one.from, other.from), Math.min(one.to, other.to)];
  return from < to ? { from, to } : null;
}

/** In time order, and never none. */
export function readRuns(sql: Statements): StoredRun[] {
  const finest = 'FROM blocks WHERE run = runs.id AND level = 0 ORDER BY end_ms';
  const rows = sql.all<{ id: number; offset: number; from: number | null; to: number }>(
    `SELECT id, clock_offset AS offset,
       (SELECT start_ms ${finest}) AS "from", (SELECT end_ms ${finest} DESC) AS "to"
     FROM runs ORDER BY id`,
  );
  if (rows.length === 0) throw new Error('it lists no run');
  const spans = rows.map(({ from, to, offset }) =>
    from === null ? null : shifted({ from, to }, offset),
  );
  const shifts = shiftsToOrder(spans);
  const runs = rows.map(({ id, offset }, index): StoredRun => {
    const [span = null, shiftMs = 0] = [spans[index], shifts[index]];
    const reach = { from: -Infinity, to: Infinity };
    return { id, offset: offset + shiftMs, span: span && shifted(span, shiftMs), reach };
  });
  runs.forEach(({ reach }, index) => {
    const before = runs[index - 1];
    reach.from = before?.span?.to ?? before?.reach.from ?? -Infinity;
  });
  runs.toReversed().forEach(({ reach }, index) => {
    const after = runs[runs.length - index];
    reach.to = after?.span?.from ?? after?.reach.to ?? Infinity;
  });
  return runs;
}

export function spanOf(runs: readonly StoredRun[]): TimeRange | null {
  const spans = runs.flatMap(({ span }) => span ?? []);
  const [first, last] = [spans[0], spans.at(-1)];
  return first && last ? { from: first.from, to: last.to } : null;
}

/** The last run that had begun by this time, or else the first. */
export function runAt(runs: readonly StoredRun[], time: number): StoredRun {
  return runs.findLast(({ span }) => span && span.from < time) ?? (runs[0] as StoredRun);
}
