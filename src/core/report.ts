import type { TimeRange } from '../shared/frame';
import type { Row } from '../shared/history';
import type { HealthByCollector, Machine } from '../shared/machine';
import type { Finding, Report, Verdict } from '../shared/report';
import { diagnose } from './diagnosis/diagnose';
import { endAmong, eventsOfJob } from './diagnosis/observation';
import { subjectOf } from './diagnosis/subject';
import type { Recording } from './recording/recording';
import { summarise } from './recording/summary';
import { summariseSteps } from './steps/summary';

export interface ReportContext {
  machine: Machine;
  health: HealthByCollector;
  /** The verdict on show, for a snapshot. Without it the whole range is diagnosed. */
  verdict?: Verdict | null;
  findings?: Finding[];
}

export function buildReport(
  recording: Recording,
  range: TimeRange,
  context: ReportContext,
): Report {
  const rows = recording.rowsIn(range);
  const [first, last] = [rows[0], rows.at(-1)];
  const { job, rows: jobRows } = subjectOf(recording, range);
  const rowsFor = (id: string): Row[] => (!id.startsWith('job.') ? rows : job ? jobRows : []);
  const end = endAmong(eventsOfJob(recording, job, range));
  const { hostname, system, cpuModel, cpuLimited, memoryLimited, gpus } = context.machine;
  return {
    format: 1,
    startedAt: first ? new Date(first.start).toISOString() : null,
    durationSeconds: first && last ? Math.round(last.end - first.start) / 1000 : 0,
    machine: { hostname, system, cpuModel, cpuLimited, memoryLimited, gpus },
    job: job ? { pid: job.pid, name: job.name, gpuInferred: job.gpuInferred } : null,
    ...diagnose(recording, range),
    ...(context.verdict ? { verdict: context.verdict, findings: context.findings ?? [] } : {}),
    exit: end && { code: end.exitCode, signal: end.signal },
    metrics: Object.fromEntries(
      recording.metricIds.sort().map((id) => [id, summarise(recording.samples(id, rowsFor(id)))]),
    ),
    collectors: context.health,
    steps: summariseSteps(recording, rows),
    trace: null,
  };
}
