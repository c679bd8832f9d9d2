import { DAY_MS, HOUR_MS } from './stamps';

/** How far from the hour, and from an hour's length, the samples around a change of clocks may be. */
const SLACK_MS = 10 * 60_000;
/** Clocks go back in the small hours: to 23:00 in Chile, and to 03:00 in Greece. */
const LATEST_CHANGE_MS = 3 * HOUR_MS + SLACK_MS;

/** How far this machine's zone is ahead of UTC when its clocks show this. */
function localOffset(wall: number): number {
  return wall - new Date(new Date(wall).toISOString().slice(0, -1)).getTime();
}

function wentBack(before: number, after: number): boolean {
  const step = after - before;
  const sinceEleven = (after + HOUR_MS) % DAY_MS;
  return (
    step >= -HOUR_MS &&
    step < SLACK_MS - HOUR_MS &&
    after % HOUR_MS < SLACK_MS &&
    sinceEleven < LATEST_CHANGE_MS + HOUR_MS
  );
}

/**
 * Places wall-clock times in this machine's zone. The log may come from another, so the offset
 * changes only where the log's own clock jumps.
 */
export function fromWallClock(walls: Float64Array): { times: Float64Array; changes: number } {
  const first = walls[0] ?? 0;
  const repeats = walls.some(
    (wall, at) => at > 0 && wall < first + SLACK_MS && wentBack(walls[at - 1] as number, wall),
  );
  // A log that starts in the doubled hour, and never goes back, started in its second passing.
  let offset = localOffset(repeats ? first : first + HOUR_MS - 1);
  if (!repeats) offset = Math.min(offset, localOffset(first));
  let changes = 0;
  const times = walls.map((wall, at) => {
    const before = walls[at - 1] ?? wall;
    const step = wall - before;
    let change = 0;
    if (wentBack(before, wall)) change = -HOUR_MS;
    else if (Math.abs(step) >= HOUR_MS / 2) {
      const local = localOffset(wall) - localOffset(before);
      if (step < 0 || local < step) change = local;
    }
    if (change !== 0) changes++;
    offset += change;
    return wall - offset;
  });
  return { times, changes };
}

/** Counts on where a clock without a date starts again from zero. */
export function unwrap(times: Float64Array, periodMs: number): Float64Array {
  let turns = 0;
  return times.map((time, at) => {
    if (time - (times[at - 1] ?? time) < -periodMs / 2) turns++;
    return time + turns * periodMs;
  });
}
