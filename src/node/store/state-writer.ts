import type { ContestedResource, EndEvent, RecordedEvent } from '../../shared/events';
import type { HealthByCollector, Machine } from '../../shared/machine';
import { isRolling } from './schema';
import type { Statements } from './statements';

/** The sampler and the job's parent see its end within a few samples of each other. */
const SAME_END_MS = 60_000;

/** Stores what a run holds besides figures, and leaves out what is already there. Takes stored times. */
export class StateWriter {
  constructor(
    private readonly sql: Statements,
    private readonly run: number,
  ) {}

  setMachine(machine: Machine, timeMs: number): void {
    const { sql, run } = this;
    const data = JSON.stringify(machine);
    const change = 'UPDATE runs SET machine = ?1 WHERE id = ?2 AND machine IS NOT ?1 RETURNING id';
    if (sql.all(change, data, run).length > 0 && isRolling(sql))
      sql.run('INSERT INTO machines VALUES (NULL, ?, ?, ?)', run, timeMs, data);
  }

  addHealth(health: HealthByCollector, timeMs: number): void {
    const insertion = `INSERT INTO health SELECT NULL, ?1, ?2, ?3, ?4, ?5 WHERE (?4, ?5) IS NOT
      (SELECT state, reason FROM health WHERE run = ?1 AND collector = ?3 ORDER BY time_ms DESC, id DESC)`;
    for (const [collector, { state, reason }] of Object.entries(health))
      this.sql.run(insertion, this.run, timeMs, collector, state, reason);
  }

  addEvent(event: RecordedEvent, timeMs: number): void {
    if (event.kind === 'end' && !this.makeRoomFor(event, timeMs)) return;
    const data = JSON.stringify({ ...event, kind: undefined, time: undefined });
    this.sql.run(
      'INSERT INTO events VALUES (NULL, ?, ?, ?, ?)',
      this.run,
      timeMs,
      event.kind,
      data,
    );
  }

  /** A rival stays in force until another event says otherwise. */
  endRivalries(timeMs: number): void {
    const latest = this.sql.all<{ resource: ContestedResource; pid: number | null }>(
      `SELECT data ->> 'resource' AS resource, data ->> '$.rival.pid' AS pid, max(id) FROM events
       WHERE run = ? AND kind = 'rival' GROUP BY resource`,
      this.run,
    );
    for (const { resource, pid } of latest)
      if (pid !== null)
        this.addEvent({ kind: 'rival', time: timeMs, resource, rival: null }, timeMs);
  }

  /** A job ends once, and its parent, who knows how, has the last word. False where the end is not news. */
  private makeRoomFor({ job, exitCode, signal }: EndEvent, timeMs: number): boolean {
    const [known] = this.sql.all<{ id: number }>(
      `SELECT id FROM events WHERE run = ? AND kind = 'end' AND time_ms >= ?
         AND data ->> '$.job.pid' = ? AND data ->> '$.job.startTime' = ?`,
      this.run,
      timeMs - SAME_END_MS,
      job.pid,
      job.startTime,
    );
    if (!known) return true;
    if ((exitCode ?? signal) === null) return false;
    this.sql.run('DELETE FROM events WHERE id = ?', known.id);
    return true;
  }
}
