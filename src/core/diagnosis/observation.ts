import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import { isSameProcess, type Job } from '../../shared/processes';
import type { Cause } from '../../shared/report';
import type { TimeUse } from '../job/time-ledger';
import type { Recording } from '../recording/recording';
import { knownMsOf, meanOf } from '../recording/summary';

/** A job seen for less than this, or than half of the range, is not what the range is about. */
const LEAST_JOB_MS = 2000;

/** What a rule may know: one job, or else the machine, over one stretch of time. */
export interface Observation {
  job: Job | null;
  seconds: number;
  /** The verdict already on show, which needs less evidence to stay than it did to appear. */
  incumbent: Cause | null;
  mean(id: MetricId): number | null;
  /** The share of the job's wall time, from 0 to 1. */
  timeShare(use: TimeUse): number | null;
  /** The `*` of each metric with this pattern that has been recorded. */
  instances(family: 'gpu' | 'disk' | 'mount', field: string): string[];
  /** Since the job was first seen, and not only in this stretch. */
  bytesReadByJob(): number | null;
}

const durationOf = (rows: readonly Row[]): number =>
  rows.reduce((sum, { start, end }) => sum + end - start, 0);

/** The rows of the job that ran longest among them; all of them if none ran long enough. */
export function rowsOfMainJob(rows: Row[]): { job: Job | null; rows: Row[] } {
  const byJob = new Map<string, Row[]>();
  for (const row of rows) {
    if (!row.job) continue;
    const key = `${row.job.pid}:${row.job.startTime}`;
    if (!byJob.has(key)) byJob.set(key, []);
    byJob.get(key)?.push(row);
  }
  const [longest] = [...byJob.values()].sort((a, b) => durationOf(b) - durationOf(a));
  const counts = longest && durationOf(longest) >= Math.min(LEAST_JOB_MS, durationOf(rows) / 2);
  return counts ? { job: longest.at(-1)?.job ?? null, rows: longest } : { job: null, rows };
}

export function observe(
  recording: Recording,
  range: TimeRange,
  incumbent: Cause | null = null,
): Observation {
  const { job, rows } = rowsOfMainJob(recording.rowsIn(range));
  const means = new Map<MetricId, number | null>();
  const mean = (id: MetricId): number | null => {
    if (!means.has(id))
      means.set(id, job || !id.startsWith('job.') ? meanOf(recording.samples(id, rows)) : null);
    return means.get(id) ?? null;
  };
  return {
    job,
    seconds: durationOf(rows) / 1000,
    incumbent,
    mean,
    timeShare(use) {
      const percent = mean(`job.time.${use}`);
      return percent === null ? null : Math.min(1, percent / 100);
    },
    instances: (family, field) =>
      recording.metricIds
        .filter((id) => id.startsWith(`${family}.`) && id.endsWith(`.${field}`))
        .map((id) => id.slice(family.length + 1, -field.length - 1))
        .filter(Boolean),
    bytesReadByJob() {
      const soFar = recording.rowsIn({ from: -Infinity, to: range.to });
      const samples = recording.samples(
        'job.read',
        soFar.filter((row) => isSameProcess(row.job, job)),
      );
      const rate = meanOf(samples);
      return rate === null ? null : (rate * knownMsOf(samples)) / 1000;
    },
  };
}
