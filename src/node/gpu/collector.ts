import { isDeepStrictEqual } from 'node:util';
import { averageReadings } from '../../core/gpu/average';
import { DRIVER_HUNG } from '../../core/gpu/nvml-status';
import type { GpuFault, GpuReading } from '../../core/gpu/reading';
import { gpuValues } from '../../core/gpu/values';
import { CollectorFault, type Collector, type Draft } from '../source';
import type { GpuReport } from './report';

/** Readings come at least once a second, so one this old means that the driver is stuck. */
const STALE_AFTER_MS = 4000;

function raise({ state, reason }: GpuFault): never {
  throw new CollectorFault(state, reason);
}

/** Puts the GPU reader's reports into frames. */
export class GpuCollector implements Collector {
  readonly id = 'gpu';
  private latest: { report: GpuReport; atMs: number } | undefined;
  private sinceLastFrame: GpuReading[][] = [];

  accept(report: GpuReport): void {
    this.latest = { report, atMs: performance.now() };
    if (report.type === 'reading') this.sinceLastFrame.push(report.gpus);
  }

  collect(draft: Draft): void {
    const rounds = this.sinceLastFrame;
    this.sinceLastFrame = [];
    if (!this.latest) throw new CollectorFault('starting', 'Looking for NVIDIA GPUs.');
    const { report, atMs } = this.latest;
    if (report.type === 'fault') raise(report.fault);
    if (draft.nowMs - atMs > STALE_AFTER_MS) raise(DRIVER_HUNG);

    const readings = rounds.length > 1 ? averageReadings(rounds) : report.gpus;
    Object.assign(draft.values, gpuValues(readings));
    const gpus = readings.map(({ gpu }) => gpu);
    if (!isDeepStrictEqual(gpus, draft.machine.gpus)) draft.machine.gpus = gpus;
    if (readings.some(({ uses }) => uses))
      draft.gpuUse = readings.flatMap(({ uses }) => uses ?? []);
    if (report.fault) raise(report.fault);
  }
}
