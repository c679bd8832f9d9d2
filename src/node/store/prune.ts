import { TOP_LEVEL } from './schema';
import type { Statements } from './statements';

/** The most that one transaction takes away, so that lowering the cap never holds up the samples. */
const MAX_STEP_BYTES = 4 * 2 ** 20;
/** How far below the cap it goes, so that most writes need not prune. */
const SLACK = { share: 0.02, mostBytes: 2 ** 20 };
const MAX_STEP_BLOCKS = 1024;
/** Named one by one, so that SQLite finds each level's old end in the index. */
const LEVELS = Array.from({ length: TOP_LEVEL + 1 }, (_, level) => level).join();

/** Of the file, once it has given its free pages back to the disk. */
function shrunkBytes(sql: Statements): number {
  const figure = (name: string): number =>
    sql.one<Record<string, number>>(`PRAGMA file.${name}`)[name] as number;
  sql.exec('PRAGMA file.incremental_vacuum');
  return figure('page_count') * figure('page_size');
}

/** The end of the oldest blocks that hold this much. The newest block is never among them. */
function endOfOldest(sql: Statements, run: number, bytes: number): number | null {
  const oldest = sql.all<{ end: number; size: number }>(
    'SELECT end_ms AS "end", length(data) AS size FROM blocks WHERE run = ? AND level = 0 ORDER BY end_ms LIMIT ?',
    run,
    MAX_STEP_BLOCKS,
  );
  const blocks = oldest.slice(0, -1);
  return (blocks.find(({ size }) => (bytes -= size) <= 0) ?? blocks.at(-1))?.end ?? null;
}

/** Keeps what later samples still rest on: the states in force, and the jobs of longer blocks. */
function deleteUntil(sql: Statements, run: number, time: number): void {
  const superseded = (table: string, within: string): string =>
    `DELETE FROM ${table} WHERE run = ?1 AND time_ms <= ?2 AND id NOT IN
      (SELECT max(id) FROM ${table} WHERE run = ?1 AND time_ms <= ?2 GROUP BY ${within})`;
  for (const removal of [
    `DELETE FROM blocks WHERE run = ?1 AND level IN (${LEVELS}) AND end_ms <= ?2`,
    'DELETE FROM processes WHERE run = ?1 AND end_ms <= ?2',
    `DELETE FROM jobs WHERE run = ?1 AND end_ms <= min(?2, (SELECT min(
      (SELECT start_ms FROM blocks WHERE run = ?1 AND level = value ORDER BY end_ms)) FROM json_each('[${LEVELS}]')))`,
    "DELETE FROM events WHERE run = ?1 AND time_ms <= ?2 AND kind <> 'rival'",
    superseded('events', "data ->> 'resource'"),
    superseded('health', 'collector'),
    superseded('machines', 'run'),
  ])
    sql.run(removal, run, time);
}

/** Takes one bounded step towards the cap, from the old end. */
export function prune(
  sql: Statements,
  run: number,
  capBytes: number,
): { pruned: boolean; more: boolean } {
  const before = shrunkBytes(sql);
  if (before <= capBytes) return { pruned: false, more: false };
  const slack = Math.min(SLACK.mostBytes, capBytes * SLACK.share);
  const goal = Math.max(capBytes - slack, before - MAX_STEP_BYTES);
  let used = before;
  while (used > goal) {
    // Coarser levels and processes go with the samples, so half as much is about enough.
    const time = endOfOldest(sql, run, (used - goal) / 2);
    if (time === null) break;
    deleteUntil(sql, run, time);
    used = shrunkBytes(sql);
  }
  return { pruned: true, more: used > capBytes && used <= goal };
}
