import { mergeMachines } from '../../core/store/past-machine';
import { parseHealth, parseMachine } from '../../core/store/stored-json';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import { shifted, type StoredRun } from './runs';
import type { Statements } from './statements';

const MOST_MACHINES = 32;

export function latestMachine(sql: Statements, run: StoredRun): Machine {
  const query = 'SELECT machine FROM runs WHERE id = ?';
  return parseMachine(sql.one<{ machine: string | null }>(query, run.id).machine);
}

/** From the `machines` table, which the rolling history has since it outlives its hardware. */
export function machineDuring(sql: Statements, run: StoredRun, range: TimeRange): Machine {
  const { from, to } = shifted(range, -run.offset);
  const states = sql.all<{ data: string }>(
    `SELECT data FROM machines WHERE run = ?1 AND time_ms < ?3
       AND time_ms >= coalesce((SELECT max(time_ms) FROM machines WHERE run = ?1 AND time_ms <= ?2), ?2)
     ORDER BY time_ms DESC, id DESC LIMIT ?4`,
    run.id,
    from,
    to,
    MOST_MACHINES,
  );
  if (states.length === 0) return latestMachine(sql, run);
  return mergeMachines(states.map(({ data }) => parseMachine(data)).reverse());
}

export function healthAt(sql: Statements, run: StoredRun, time: number): HealthByCollector {
  // Steps from one collector to the next in the index, rather than through all their changes.
  const latest = sql.all<{ collector: string; state: string; reason: string | null }>(
    `WITH RECURSIVE named(name) AS (
       SELECT min(collector) FROM health WHERE run = ?1
       UNION ALL
       SELECT (SELECT min(collector) FROM health WHERE run = ?1 AND collector > name) FROM named WHERE name NOTNULL)
     SELECT collector, state, reason FROM named CROSS JOIN health ON id = (
       SELECT id FROM health WHERE run = ?1 AND collector = name AND time_ms <= ?2 ORDER BY time_ms DESC, id DESC)`,
    run.id,
    time - run.offset,
  );
  return Object.fromEntries(
    latest.map(({ collector, state, reason }) => [collector, parseHealth(state, reason)]),
  );
}
