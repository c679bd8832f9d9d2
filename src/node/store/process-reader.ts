import { parseProcessSamples } from '../../core/store/stored-json';
import type { TimeRange } from '../../shared/frame';
import type { ProcessesAt } from '../../shared/processes';
import { readRuns, runAt } from './runs';
import { unpack } from './schema';
import type { Statements } from './statements';

/** A job's processes are listed at least every 10 s, so an older list is of a job that has gone. */
const STALE_MS = 30_000;

/** Answers `processesAt` for each time from `from` up to, but without, `to`. */
export interface ProcessLists extends TimeRange {
  /** In time order. */
  lists: ProcessesAt[];
}

export function listAt({ lists }: ProcessLists, time: number): ProcessesAt | null {
  const list = lists.findLast((each) => each.time <= time);
  return list && time - list.time <= STALE_MS ? list : null;
}

/** The lists of the last piece that had begun by this time. */
export function readProcessLists(sql: Statements, time: number): ProcessLists {
  const runs = readRuns(sql);
  const run = runAt(runs, time);
  const { id, offset, span, reach } = run;
  const pieces = 'SELECT start_ms AS "from", end_ms AS "to" FROM processes WHERE run = ?';
  const [before] = sql.all<TimeRange>(
    `${pieces} AND end_ms <= ? ORDER BY end_ms DESC, start_ms DESC LIMIT 1`,
    id,
    time - offset,
  );
  const [after] = sql.all<TimeRange>(
    `${pieces} AND end_ms > ? ORDER BY end_ms, start_ms LIMIT 1`,
    id,
    time - offset,
  );
  const isInside = after && after.from + offset <= time;
  const piece = isInside ? after : before;
  const [runFrom, nextPiece] = [span?.from ?? time, isInside ? after.to : after?.from];
  const to = Math.min((nextPiece ?? Infinity) + offset, reach.to);
  if (!piece) return { from: runFrom + 1, to, lists: [] };

  // A long list goes on in the next piece.
  const stored = sql.all<{ data: Uint8Array }>(
    'SELECT data FROM processes WHERE run = ?1 AND end_ms >= ?2 AND start_ms <= ?3 ORDER BY end_ms, id',
    id,
    piece.from,
    piece.to,
  );
  const byTime = new Map<number, ProcessesAt>();
  for (const { time: at, ...row } of stored.flatMap(({ data }) =>
    parseProcessSamples(String(unpack(data))),
  )) {
    if (at < piece.from || at > piece.to) continue;
    const list = byTime.get(at) ?? { time: at + offset, rows: [], unresolvedGpuUse: [] };
    list.rows.push({ ...row, inJob: true });
    byTime.set(at, list);
  }
  const lists = [...byTime.values()].sort((a, b) => a.time - b.time);
  return { from: piece.from + offset, to, lists };
}
