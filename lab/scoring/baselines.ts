import { sum } from 'simple-statistics';
import { Recording } from '../../src/core/recording/recording';
import type { MetricId } from '../../src/shared/metrics';
import type { Fixture } from '../fixture';
import type { Answer } from '../scenario';
import { steadyRange } from '../truth';

/** NaN for a series that was not recorded, so that no rule fires on it. */
const mean = (values: number[]): number => sum(values) / values.length;

/**
 * To be fair to them, the baselines are told when training was steady, see only the job's GPUs,
 * and measure against the job's own limits. A hung job is judged from its hang on.
 */
function steadyFigures({ history, machine, truth }: Fixture) {
  const recording = new Recording(history);
  const { from, to } = steadyRange(truth);
  const rows = recording.rowsIn({ from, to: to > from ? to : Infinity });
  const series = (id: MetricId) => recording.samples(id, rows).map((sample) => sample.mean);
  const average = (id: MetricId) => mean(series(id)) || 0;
  const percentOf = (id: MetricId, limit: MetricId) =>
    series(id).map((value) => (100 * value) / average(limit));
  const gpus = machine.gpus
    .filter(({ id }) => !series(`job.gpu.${id}.allocated`).includes(0))
    .map(({ id }) => ({
      busy: series(`gpu.${id}.busy`),
      vram: percentOf(`gpu.${id}.memUsed`, `gpu.${id}.memTotal`),
    }));
  const machineCpu = series('cpu.busy');
  const jobCpu = percentOf('job.cpu', 'job.cpuLimit');
  return {
    cpu: mean(jobCpu) > mean(machineCpu) ? jobCpu : machineCpu,
    cores: average('job.cpuLimit'),
    workers: average('job.workers'),
    iowait: series('cpu.iowait'),
    ram: percentOf('job.mem', 'job.memLimit'),
    disks: machine.disks.map(({ id }) => series(`disk.${id}.busy`)),
    storage: (average('disk.write') > average('disk.read') ? 'disk-write' : 'disk-read') as Answer,
    gpus,
  };
}

type Figures = ReturnType<typeof steadyFigures>;

/** The likeliest meaning of a full CPU. */
function busyCpu({ gpus, workers }: Figures): Answer {
  return gpus.length === 0 ? 'cpu-bound' : workers > 0 ? 'loader-cpu' : 'gpu-underfed';
}

/** What one reads off a task manager. */
export function fullestResource(fixture: Fixture): Answer {
  const figures = steadyFigures(fixture);
  const resources: [Answer, number[]][] = [
    ...figures.gpus.flatMap(({ busy, vram }): [Answer, number[]][] => [
      ['gpu-bound', busy],
      ['vram-pressure', vram],
    ]),
    [busyCpu(figures), figures.cpu],
    ['memory-pressure', figures.ram],
    ...figures.disks.map((busy): [Answer, number[]] => [figures.storage, busy]),
  ];
  return resources.reduce((fullest, next) =>
    mean(next[1]) > mean(fullest[1]) ? next : fullest,
  )[0];
}

function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? NaN;
}

/** Half the L1 distance between histograms of ten bins: 0 if alike, 1 if disjoint. */
function histogramDistance(first: number[], second: number[]): number {
  const share = (values: number[], bin: number) =>
    mean(values.map((value) => Number(Math.min(9, Math.floor(value / 10)) === bin)));
  return (
    5 *
    mean(Array.from({ length: 10 }, (_, bin) => Math.abs(share(first, bin) - share(second, bin))))
  );
}

/** SageMaker Debugger's default thresholds; the first rule to fire names the cause. */
export function sageMaker(fixture: Fixture): Answer {
  const figures = steadyFigures(fixture);
  const { cpu, iowait, gpus, workers, cores } = figures;
  const [gpu, otherGpu] = gpus;
  const mostlyAboveWithIdleGpu = (values: number[], threshold: number) =>
    mean(values.map((value, at) => Number(value > threshold && (gpu?.busy[at] ?? 0) < 10))) > 0.5;
  const underused = (values: number[]) => percentile(values, 0.95) < 70;

  if (mostlyAboveWithIdleGpu(iowait, 50)) return figures.storage;
  if (workers > 2 * cores) return 'oversubscribed';
  if (mostlyAboveWithIdleGpu(cpu, 90)) return gpu ? 'gpu-unused' : 'cpu-bound';
  if (!gpu) return underused(cpu) ? (workers > 0 ? 'loader-cpu' : 'single-thread') : 'cpu-bound';
  if (mean(gpu.vram.slice(-10)) - mean(gpu.vram.slice(0, 10)) > 5) return 'vram-exhaustion';
  if (otherGpu && histogramDistance(gpu.busy, otherGpu.busy) > 0.5) return 'gpu-imbalance';
  if (underused(gpu.busy) || percentile(gpu.busy, 0.05) < 10) return busyCpu(figures);
  return 'gpu-bound';
}
