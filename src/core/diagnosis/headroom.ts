import type { MetricId } from '../../shared/metrics';
import type { Observation } from './observation';

export interface Headroom {
  bytes: number;
  limitBytes: number;
  /** The job has a limit of its own, below the machine's memory. */
  capped: boolean;
  metric: MetricId;
}

/** The memory that the job, or without one the machine, can still take. */
export function headroomOf({ mean }: Observation): Headroom | null {
  const [forJob, total] = [mean('job.memAvailable'), mean('mem.total')];
  const metric = forJob === null ? 'mem.available' : 'job.memAvailable';
  const [bytes, limitBytes] = [mean(metric), mean('job.memLimit') ?? total];
  if (bytes === null || limitBytes === null) return null;
  return {
    bytes,
    limitBytes,
    capped: limitBytes < 0.99 * (mean('mem.hostTotal') ?? total ?? 0),
    metric,
  };
}
