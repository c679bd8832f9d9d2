import { mean, median } from 'simple-statistics';
import { downsample } from '../../core/recording/downsample';
import type { Recording, Sample } from '../../core/recording/recording';
import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import type { Resource } from '../resources';
import { SIDE_IDS, type SideId } from './sides';

/** Of the longest run. */
export const POINTS_ACROSS = 240;

/** Each chart's metrics and their titles. The job's own figure is preferred to the machine's. */
const CANDIDATES: { tone: Resource; titles: Partial<Record<MetricId, string>> }[] = [
  { tone: 'cpu', titles: { 'job.steps': 'Steps per second' } },
  { tone: 'cpu', titles: { 'job.cpu': 'CPU', 'cpu.busy': 'CPU, whole machine' } },
  { tone: 'gpu', titles: { 'job.gpuBusy': 'GPU', 'gpu.busy': 'GPU, whole machine' } },
  {
    tone: 'memory',
    titles: { 'job.memHeld': 'Memory', 'job.mem': 'Memory', 'mem.used': 'Memory, whole machine' },
  },
  { tone: 'disk', titles: { 'job.read': 'Disk reads', 'disk.read': 'Disk reads, whole machine' } },
  {
    tone: 'disk',
    titles: { 'job.write': 'Disk writes', 'disk.write': 'Disk writes, whole machine' },
  },
];

const idsOf = ({ titles }: (typeof CANDIDATES)[number]) => Object.keys(titles) as MetricId[];

export const CHARTED_METRICS = CANDIDATES.flatMap(idsOf);

/** A metric from a run's start, as stretches of adjoining samples with a gap between them. */
export type Trace = Sample[][];
export type RunTraces = Map<MetricId, Trace>;

export interface Lane {
  id: MetricId;
  title: string;
  tone: Resource;
  sides: Record<SideId, { runs: Trace[]; mean: Trace }>;
}

export function tracesOf(recording: Recording, range: TimeRange): RunTraces {
  const elapsed = (sample: Sample): Sample => ({
    ...sample,
    start: sample.start - range.from,
    end: sample.end - range.from,
  });
  const traceOf = (id: MetricId): Trace =>
    downsample(recording, id, range, POINTS_ACROSS).map((stretch) => stretch.map(elapsed));
  return new Map(CHARTED_METRICS.map((id) => [id, traceOf(id)]));
}

export function valueAt(trace: Trace, time: number): number | null {
  const covers = ({ start, end }: Sample) => start <= time && time <= end;
  const stretch = trace.find((samples) => (samples.at(-1)?.end ?? 0) >= time);
  return stretch?.find(covers)?.mean ?? null;
}

/** The mean of the runs that are known at each time, in steps as long as a usual sample. */
export function meanTrace(runs: Trace[]): Trace {
  const samples = runs.flat(2);
  if (runs.length < 2 || samples.length === 0) return runs[0] ?? [];
  const lastMs = samples.reduce((latest, { end }) => Math.max(latest, end), 0);
  const stepMs = Math.max(
    lastMs / POINTS_ACROSS,
    median(samples.map(({ start, end }) => end - start)),
  );
  const steps = Math.ceil(lastMs / stepMs);
  const trace: Trace = [];
  for (let step = 0; step < steps; step++) {
    const [start, end] = [step * stepMs, Math.min(lastMs, (step + 1) * stepMs)];
    const known = runs.flatMap((run) => valueAt(run, (start + end) / 2) ?? []);
    if (known.length === 0) continue;
    const value = mean(known);
    if (trace.at(-1)?.at(-1)?.end !== start) trace.push([]);
    trace.at(-1)?.push({ start, end, mean: value, min: value, max: value, knownMs: end - start });
  }
  return trace;
}

/** A chart for each figure that a run has. Both sides are drawn from the same metric. */
export function lanesOf(traces: Record<SideId, RunTraces[]>): Lane[] {
  const known = (side: SideId, id: MetricId) =>
    traces[side].map((run) => run.get(id) ?? []).filter((trace) => trace.length > 0);
  const sidesWith = (id: MetricId) => SIDE_IDS.filter((side) => known(side, id).length > 0).length;
  return CANDIDATES.flatMap((candidate) => {
    const [id] = idsOf(candidate).sort((a, b) => sidesWith(b) - sidesWith(a));
    if (!id || sidesWith(id) === 0) return [];
    const of = (side: SideId) => ({ runs: known(side, id), mean: meanTrace(known(side, id)) });
    const title = candidate.titles[id] ?? id;
    return { id, title, tone: candidate.tone, sides: { before: of('before'), after: of('after') } };
  });
}
