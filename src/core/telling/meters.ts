import { format } from '../../shared/format';
import { describeMetric, type MetricId } from '../../shared/metrics';
import type { Report } from '../../shared/report';

const LEAST_TIME_SHARE = 0.01;
const MOST_TIME_ROWS = 4;
const LEAST_SHM_SHARE = 0.05;
const LEAST_BYTES_PER_SECOND = 1e5;

/** A row with a bar, where there is a whole to measure against. */
export interface Meter {
  label: string;
  share: number | null;
  figure: string;
}

export function timeMeters({ timeShares }: Report): Meter[] {
  const uses = Object.entries(timeShares)
    .filter(([, share]) => share >= LEAST_TIME_SHARE)
    .sort(([, a], [, b]) => b - a)
    .map(([id, share]) => ({ label: describeMetric(id as MetricId).label, share }));
  if (uses.length > MOST_TIME_ROWS) {
    const rest = uses.splice(MOST_TIME_ROWS - 1);
    uses.push({ label: 'Other', share: rest.reduce((sum, { share }) => sum + share, 0) });
  }
  return uses.map((use) => ({ ...use, figure: format(use.share * 100, 'percent').padStart(3) }));
}

function peak({ metrics }: Report, label: string, id: MetricId): Meter[] {
  const { max = null, mean = null } = metrics[id] ?? {};
  if (max === null) return [];
  const { unit, limit: limitId } = describeMetric(id);
  // A launcher can move the job under a tighter limit after starting it.
  const limit = unit === 'percent' ? 100 : (limitId && metrics[limitId]?.min) || null;
  const reached =
    limit === null || unit === 'percent'
      ? format(max, unit)
      : `${format(max, unit === 'cores' ? 'count' : unit)} of ${format(limit, unit)}`;
  const usual = unit === 'bytes' ? '' : `, mean ${format(mean, unit === 'cores' ? 'count' : unit)}`;
  return [{ label, share: limit && max / limit, figure: reached + usual }];
}

/** One idle GPU among eight, or seven, says nothing of the limit that the job is nearest. */
function fullestGpu(report: Report, label: string, field: 'busy' | 'memUsed'): Meter[] {
  const { gpus } = report.machine;
  const idOf = (gpu: string): MetricId => `${report.job ? 'job.' : ''}gpu.${gpu}.${field}`;
  return gpus
    .flatMap(({ id }) => peak(report, gpus.length > 1 ? `${label} ${id}` : label, idOf(id)))
    .sort((a, b) => (b.share ?? 0) - (a.share ?? 0))
    .slice(0, 1);
}

/** The job's peaks, or the machine's where there is no job. */
export function peakMeters(report: Report): Meter[] {
  const { job, metrics } = report;
  const traffic = (label: string, id: MetricId): Meter[] =>
    (metrics[id]?.mean ?? 0) >= LEAST_BYTES_PER_SECOND ? peak(report, label, id) : [];
  // Mapped libraries may be charged to another cgroup, so only held memory stands against the limit.
  const jobMemory = metrics['job.memHeld']?.max == null ? 'job.mem' : 'job.memHeld';
  return [
    ...peak(report, 'CPU', job ? 'job.cpu' : 'cpu.busy'),
    ...(job
      ? peak(report, describeMetric(jobMemory).label, jobMemory)
      : peak(report, 'Memory', 'mem.used')),
    ...fullestGpu(report, 'GPU', 'busy'),
    ...fullestGpu(report, 'VRAM', 'memUsed'),
    ...peak(report, '/dev/shm', 'mem.shmUsed').filter(
      ({ share }) => (share ?? 0) >= LEAST_SHM_SHARE,
    ),
    ...traffic('Disk read', job ? 'job.read' : 'disk.read'),
    ...traffic('Disk write', job ? 'job.write' : 'disk.write'),
  ];
}
