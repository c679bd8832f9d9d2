import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Entry } from '../../../src/node/store/protocol';
import type { Values } from '../../../src/shared/metrics';
import { frameAt, processesWith, STALL_SECOND, STATE } from './training-run';

// An invented night of the invented run, in which the disk held it up from 03:00 to 03:20.

/** A local time of Tuesday 6 January 2026. */
export const at = (hours: number, minutes = 0, seconds = 0): number =>
  new Date(2026, 0, 6, hours, minutes, seconds).getTime();

export const NIGHT = { from: at(1), to: at(5) };
export const SLOWDOWN = { from: at(3), to: at(3, 20) };
export const OUTAGE = { from: at(4), to: at(4, 12) };
/** The end of the one sample in which memory leapt to 45 of 48 GiB. */
export const SPIKE = at(2);

/** Seconds that end after `from`, up to `to`, as the writer takes them. */
export function* night({ from, to } = NIGHT): Generator<Entry> {
  const { machine, health } = STATE;
  const { rows } = processesWith({ editor: 0, backup: 0 });
  for (let time = from + 1000; time <= to; time += 1000) {
    if (time > OUTAGE.from && time <= OUTAGE.to) continue;
    const second = (time - NIGHT.from) / 1000;
    const slow = time > SLOWDOWN.from && time <= SLOWDOWN.to;
    const changes: Values = {
      'job.age': second * 1000,
      'job.memHeld': 2 ** 33,
      'job.steps': slow ? 3 : 10,
      ...(time === SPIKE && { 'mem.used': 45 * 2 ** 30 }),
    };
    // Seconds of the run that hold no checkpoint.
    const like = (slow ? STALL_SECOND + 16 : 21) + (second % 19);
    yield {
      number: second,
      time,
      frame: { ...frameAt(like, changes), time },
      ...(time === from + 1000 && { machine, health }),
      jobProcesses: second % 10 === 0 ? rows.filter(({ inJob }) => inJob) : undefined,
    };
  }
}

/** As a `new` file, `more` of its first run, a further `run`, or the `history` of the data folder `path`. */
export function writeNight(
  way: 'new' | 'more' | 'run' | 'history',
  path: string,
  { from, to } = NIGHT,
): string {
  const script = fileURLToPath(new URL('write-night.ts', import.meta.url));
  const env = { ...process.env, ...(way === 'history' && { XDG_DATA_HOME: path }) };
  execFileSync(process.execPath, ['--import', 'tsx', script, way, path, `${from}`, `${to}`], {
    env,
  });
  return path;
}
