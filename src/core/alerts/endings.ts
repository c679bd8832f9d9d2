import type { EndEvent, OomKillEvent } from '../../shared/events';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import { isSameProcess, type Job } from '../../shared/processes';
import type { Recording } from '../recording/recording';

/** A job can outlive the loss of a worker by this long, and still have died of it. */
export const AFTERMATH_MS = 60_000;

export interface Ending {
  job: Job;
  time: number;
  /** From the job's first frame to its end. */
  range: TimeRange;
  /** For how much of that it was the job. */
  watchedMs: number;
  /** Follows the job's name: "exited with code 1". */
  outcome: string;
  /** Known to have gone wrong. An end whose status could not be seen is not. */
  failed: boolean;
}

function oomOutcome({ certain }: OomKillEvent, fate: string): string {
  return `${certain ? '' : 'probably '}${fate} for lack of memory`;
}

function outcomeOf(recording: Recording, event: EndEvent | OomKillEvent) {
  if (event.kind === 'oom-kill')
    return { outcome: oomOutcome(event, 'had a process killed'), failed: true };
  const { job, time, exitCode, signal } = event;
  if (exitCode === 0) return { outcome: 'finished', failed: false };
  const kill = recording
    .eventsIn({ from: time - AFTERMATH_MS, to: time + AFTERMATH_MS })
    .filter((other) => other.kind === 'oom-kill')
    .find((other) => isSameProcess(other.job, job));
  if (kill) return { outcome: oomOutcome(kill, 'died'), failed: true };
  if (signal) return { outcome: `was ended by ${signal}`, failed: true };
  if (exitCode !== null) return { outcome: `exited with code ${exitCode}`, failed: true };
  return { outcome: 'ended', failed: false };
}

export function endingOf(recording: Recording, event: EndEvent | OomKillEvent): Ending {
  const { job, time } = event;
  const rows = recording.rowsIn(ALL_TIME).filter((row) => isSameProcess(row.job, job));
  return {
    job,
    time,
    range: { from: rows[0]?.start ?? time, to: Math.max(time, rows.at(-1)?.end ?? time) },
    watchedMs: rows.reduce((sum, { start, end }) => sum + end - start, 0),
    ...outcomeOf(recording, event),
  };
}
