import type { Figures } from '../../shared/comparison';
import type { Run } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import type { Report } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { warmStepSeconds } from './pace';

export const NO_FIGURES: Figures = {
  wallSeconds: null,
  stepsPerSecond: null,
  stepDeviationSeconds: null,
  peakMemoryBytes: null,
  peakGpuMemoryBytes: null,
};

/** Peaks are the job's, or the machine's where there is no job, as in the report. */
export function figuresOf(
  recording: Recording,
  range: TimeRange,
  { job, metrics }: Report,
): Omit<Figures, 'wallSeconds'> {
  const peak = (id: MetricId): number | null => metrics[id]?.max ?? null;
  const step = warmStepSeconds(recording, recording.rowsIn(range));
  return {
    stepsPerSecond: step && 1 / step.mean,
    stepDeviationSeconds: step?.deviation ?? null,
    peakMemoryBytes: job ? (peak('job.memHeld') ?? peak('job.mem')) : peak('mem.used'),
    peakGpuMemoryBytes: peak(job ? 'job.gpuMem' : 'gpu.memUsed'),
  };
}

/** Why a run's figures are not those of the whole job, as a clause; null where nothing says so. */
export function failureOf(
  { exit, interruptedBy }: Pick<Run, 'exit' | 'interruptedBy'>,
  report: Report | null,
): string | null {
  if (exit?.signal) return `it was killed by ${exit.signal}`;
  if (exit?.code) return `it failed with exit code ${exit.code}`;
  if (interruptedBy) return `it was interrupted by ${interruptedBy}`;
  if (
    report?.findings.some(
      ({ cause, confidence }) => cause === 'oom-killed' && confidence === 'high',
    )
  )
    return 'it lost a process for lack of memory';
  return null;
}
