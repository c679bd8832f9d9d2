import { EVENT_KINDS, parseEvent } from '../../core/store/stored-json';
import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import { overlap, shifted, type StoredRun } from './runs';
import type { Statements } from './statements';

type Kind = RecordedEvent['kind'];
interface EventRow {
  time: number;
  data: string;
}

const inTimeOrder = (events: RecordedEvent[]): RecordedEvent[] =>
  events.sort((a, b) => a.time - b.time);

/** The latest `most` of a kind in one run, in time order. */
export function eventsOfRun(
  sql: Statements,
  run: StoredRun,
  kind: Kind,
  range: TimeRange,
  most: number,
): RecordedEvent[] {
  const { from, to } = shifted(range, -run.offset);
  const query = `SELECT time_ms AS time, data FROM events
    WHERE run = ? AND kind = ? AND time_ms BETWEEN ? AND ? ORDER BY time_ms DESC, id DESC LIMIT ?`;
  return sql
    .all<EventRow>(query, run.id, kind, from, to, most)
    .map(({ time, data }) => parseEvent(kind, time + run.offset, data))
    .reverse();
}

/** The range's events, or the latest `most` of each kind in each run. */
export function eventsIn(
  sql: Statements,
  runs: readonly StoredRun[],
  range: TimeRange,
  most = -1,
): RecordedEvent[] {
  const near = runs.filter(({ reach }) => reach.from <= range.to && reach.to >= range.from);
  return inTimeOrder(
    near.flatMap((run) => EVENT_KINDS.flatMap((kind) => eventsOfRun(sql, run, kind, range, most))),
  );
}

// A job can end before its run's first sample, or be missed until after the last. Its end still
// belongs to a range that has that sample.

export function endsBefore(
  sql: Statements,
  runs: readonly StoredRun[],
  range: TimeRange,
): RecordedEvent[] {
  const run = runs.find(({ span }) => overlap(span, range));
  if (!run?.span || run.span.from < range.from) return [];
  return eventsOfRun(sql, run, 'end', { from: -Infinity, to: Math.ceil(range.from) - 1 }, -1);
}

export function endsAfter(
  sql: Statements,
  runs: readonly StoredRun[],
  range: TimeRange,
): RecordedEvent[] {
  const run = runs.findLast(({ span }) => overlap(span, range));
  if (!run?.span || run.span.to > range.to) return [];
  return eventsOfRun(sql, run, 'end', { from: Math.floor(range.to) + 1, to: Infinity }, -1);
}

/** For each resource, the rival that was named last before this time. */
export function rivalsBefore(sql: Statements, run: StoredRun, time: number): RecordedEvent[] {
  const query = `SELECT max(time_ms) AS time, data FROM events
    WHERE run = ? AND kind = 'rival' AND time_ms < ? GROUP BY data ->> 'resource'`;
  return inTimeOrder(
    sql
      .all<EventRow>(query, run.id, time - run.offset)
      .map((row) => parseEvent('rival', row.time + run.offset, row.data)),
  );
}
