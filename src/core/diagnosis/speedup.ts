import type { Verdict } from '../../shared/report';
import { coreUseOf } from './cores';
import { gpusInUse } from './gpus';
import type { Observation } from './observation';

/** Past this the job is all but stopped, and the little that it does says nothing of its pace. */
const GREATEST_LOSS = 0.985;
/** The range is this many times wider than the estimate each way: more for a larger gain. */
const MARGIN = { least: 1.1, most: 1.38, perDoubling: 0.16 };

/** A range around the likeliest gain. Its high end is never more than twice its low. */
export function around(gain: number): Verdict['speedup'] {
  if (!(gain > 1 && gain <= 1 / (1 - GREATEST_LOSS))) return null;
  const margin = Math.min(MARGIN.most, MARGIN.least + MARGIN.perDoubling * Math.log2(gain));
  const toTenths = (factor: number): number => Math.round(factor * 10) / 10;
  return { low: Math.max(1, toTenths(gain / margin)), high: toTenths(gain * margin) };
}

/** The gain from winning back a share of the job's time. */
export const gainFrom = (lostShare: number): number => 1 / Math.max(1e-9, 1 - lostShare);

/** How much faster the job can go before its workers, or its cores, are the limit. */
export function nextLimit(observation: Observation): number {
  const { mean, timeShare } = observation;
  const cores = coreUseOf(observation);
  const [workers, workerCpu] = [mean('job.workers') ?? 0, mean('job.workerCpu') ?? 0];
  if (!cores || workers < 0.5 || workerCpu <= 0) return Infinity;
  // Idle compute threads spin, so their CPU time overstates what they need.
  const trainerCpu =
    gpusInUse(observation).length > 0
      ? 0
      : (timeShare('running') ?? 0) * Math.min(cores.threads, cores.allowed);
  return Math.min(
    workers / workerCpu,
    cores.allowed / (trainerCpu + workerCpu * (mean('job.ranks') ?? 1)),
  );
}

/** The gain from ending a wait for a device, after which the same data must still be decoded. */
export function speedupWithoutWait(
  observation: Observation,
  lostShare: number,
): Verdict['speedup'] {
  return around(Math.min(gainFrom(lostShare), nextLimit(observation)));
}
