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
  { tone: 'network', titles: { 'job.steps': 'Steps per second' } },
  { tone: 'cpu', titles: { 'job.cpu': 'CPU', 'cpu.busy': 'CPU, whole machine' } },
  { tone: 'gpu', titles: { 'job.gpuBusy': 'GPU', 'gpu.busy': 'GPU, whole machine' } },
  { tone: 'memory', titles: { 'job.mem': 'Memory', 'mem.used': 'Memory, whole machine' } },
  { tone: 'disk', titles: { 'job.read': 'Disk reads', 'disk.read': 'Disk reads, whole machine' } },
];

const idsOf = ({ titles }: (typeof CANDIDATES)[number]) => Object.keys(titles) as MetricId[];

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
  return new Map(CANDIDATES.flatMap(idsOf).map((id) => [id, traceOf(id)]));
}

export function valueAt(trace: Trace, time: number): number | null {
  const covers = ({ start, end }: Sample) => start <= time && time <= end;
  return trace.flat().find(covers)?.mean ?? null;
}

/** The mean of the runs that are known at each time, in steps of the longest run's samples. */
export function meanTrace(runs: Trace[]): Trace {
  const endOf = (trace: Trace) => trace.at(-1)?.at(-1)?.end ?? 0;
  const [longest = []] = runs.toSorted((a, b) => endOf(b) - endOf(a));
  // Where the longest run has a gap, the others' samples set the steps.
  const steps = runs.reduce((taken, run) => {
    const overlaps = (sample: Sample) =>
      taken.some(({ start, end }) => start < sample.end && sample.start < end);
    return [...taken, ...run.flat().filter((sample) => !overlaps(sample))];
  }, longest.flat());
  const mean: Trace = [];
  for (const step of steps.sort((a, b) => a.start - b.start)) {
    const known = runs.flatMap((run) => valueAt(run, (step.start + step.end) / 2) ?? []);
    const value = known.reduce((sum, one) => sum + one, 0) / known.length;
    if (mean.at(-1)?.at(-1)?.end !== step.start) mean.push([]);
    mean.at(-1)?.push({ ...step, mean: value, min: value, max: value });
  }
  return mean;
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
