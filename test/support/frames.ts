import { Recording } from '../../src/core/recording/recording';
import type { Values } from '../../src/shared/metrics';
import type { Job } from '../../src/shared/processes';

export const GIB = 2 ** 30;
export const JOB: Job = { pid: 42, startTime: 7, name: 'python train.py', gpuInferred: false };

/** Appends one-second frames. */
export function extend(
  recording: Recording,
  seconds: number,
  values: Values,
  job: Job | null = JOB,
): Recording {
  for (let second = 0; second < seconds; second++) {
    recording.append({ time: (recording.span?.to ?? 0) + 1000, elapsedMs: 1000, values, job });
  }
  return recording;
}

export const steady = (values: Values, job: Job | null = JOB) =>
  extend(new Recording(), 10, values, job);

/** Percentages of the job's time; whatever is not named is zero. */
export function timeSpent(shares: Record<string, number>): Values {
  const uses = [
    'running',
    'queued',
    'diskRead',
    'diskWrite',
    'memory',
    'network',
    'workers',
    'workerStart',
    'lock',
    'sleep',
  ];
  return Object.fromEntries(uses.map((use) => [`job.time.${use}`, shares[use] ?? 0]));
}
