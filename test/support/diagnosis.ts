import { diagnose } from '../../src/core/diagnosis/diagnose';
import { LiveDiagnosis } from '../../src/core/diagnosis/live-diagnosis';
import { Recording } from '../../src/core/recording/recording';
import { ALL_TIME } from '../../src/shared/frame';
import type { Values } from '../../src/shared/metrics';
import type { Job } from '../../src/shared/processes';
import { extend, GIB, JOB, steady, timeSpent } from './frames';

export const MACHINE: Values = {
  'cpu.cores': 8,
  'cpu.busy': 12,
  'mem.total': 64 * GIB,
  'mem.used': 8 * GIB,
  'mem.available': 56 * GIB,
  'mem.cache': GIB,
};
export const WITH_JOB: Values = {
  ...MACHINE,
  'job.cpu': 1,
  'job.cpuLimit': 8,
  'job.read': 0,
  'job.memLimit': 64 * GIB,
  'job.memAvailable': 56 * GIB,
};
export const DISK_BOUND: Values = {
  'job.cpu': 0.3,
  'job.read': 30e6,
  'disk.sda.busy': 2,
  ...timeSpent({ running: 29, diskRead: 71 }),
};
export const FULL_RAM: Values = { 'job.memAvailable': GIB, 'mem.available': GIB };

export const gpu = (busy: number, vramGib = 20, id = 0): Values => ({
  [`gpu.${id}.busy`]: busy,
  [`gpu.${id}.memUsed`]: vramGib * GIB,
  [`gpu.${id}.memTotal`]: 80 * GIB,
  [`gpu.${id}.power`]: 100 + busy * 5,
  [`gpu.${id}.powerLimit`]: 700,
  [`gpu.${id}.processes`]: 1,
  [`job.gpu.${id}.processes`]: 1,
  [`job.gpu.${id}.busy`]: busy,
});
export const ofJob = (values: Values) =>
  diagnose(steady({ ...WITH_JOB, ...values }), ALL_TIME).verdict;
export const ofMachine = (values: Values) =>
  diagnose(steady({ ...MACHINE, ...values }, null), ALL_TIME).verdict;

export const HEALTHY: Values = {
  'job.cpu': 8,
  'job.trainer.threads': 8,
  ...timeSpent({ running: 100 }),
};

export const times = (count: number, values: Values | ((second: number) => Values)) =>
  Array.from({ length: count }, (_, second) =>
    typeof values === 'function' ? values(second) : values,
  );

export function recordingOf(seconds: Values[], job: Job = JOB) {
  const recording = new Recording();
  for (const values of seconds) extend(recording, 1, { ...WITH_JOB, ...values }, job);
  return recording;
}

export const ofRun = (seconds: Values[], job?: Job) =>
  diagnose(recordingOf(seconds, job), ALL_TIME);

/** What the window shows after each second. */
export function liveOver(seconds: Values[], jobAt: (second: number) => Job | null = () => JOB) {
  const [recording, live] = [new Recording(), new LiveDiagnosis()];
  return seconds.map((values, second) =>
    live.update(extend(recording, 1, { ...WITH_JOB, ...values }, jobAt(second))),
  );
}
