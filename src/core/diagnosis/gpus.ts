import type { MetricId } from '../../shared/metrics';
import { ratio } from '../rates';
import type { Observation } from './observation';

/** A context on a GPU that does nothing while another works is a stray, unless it is a rank's. */
const PARKED = { below: 0.03, beside: 0.2 };
/** Kernels that only wait for a peer keep a GPU busy on little more than its idle power. */
export const WAITING_POWER = 0.45;
export const FULLY_BUSY = 0.85;
/** A GPU that draws a desktop is still free to train on. */
const FREE_BELOW_PERCENT = 30;

/** Shares are from 0 to 1. */
export interface GpuState {
  id: string;
  busy: number;
  /** The job's part of `busy`; null where a neighbour computes too and the driver does not say. */
  own: number | null;
  /** Of its limit. */
  power: number | null;
}

function stateOf({ job, mean }: Observation, id: string, busy: number): GpuState {
  const neighbours = (mean(`gpu.${id}.processes`) ?? 0) - (mean(`job.gpu.${id}.processes`) ?? 0);
  return {
    id,
    busy,
    own: job && neighbours > 0.1 ? ratio(mean(`job.gpu.${id}.busy`), 100) : busy,
    power: ratio(mean(`gpu.${id}.power`), mean(`gpu.${id}.powerLimit`)),
  };
}

/** The GPUs that the job holds, least busy first. Without a job, those that anything computes on. */
export function gpusHeld(observation: Observation): GpuState[] {
  const { job, mean, instances } = observation;
  return instances('gpu', 'busy')
    .flatMap((id) => {
      const busy = mean(`gpu.${id}.busy`);
      const holders = mean(job ? `job.gpu.${id}.processes` : `gpu.${id}.processes`);
      const inUse = holders === null ? !job && (busy ?? 0) > 0 : holders >= 0.5;
      return busy !== null && inUse ? stateOf(observation, id, busy / 100) : [];
    })
    .sort((a, b) => fedShare(a) - fedShare(b));
}

export const fedShare = ({ own, busy }: GpuState): number => own ?? busy;

/** Those of them that it trains on, least busy first. */
export function gpusInUse(observation: Observation): GpuState[] {
  const held = gpusHeld(observation);
  const busiest = held.at(-1);
  const oneEach = (observation.mean('job.ranks') ?? 1) > held.length - 0.5;
  return !busiest || oneEach || fedShare(busiest) < PARKED.beside
    ? held
    : held.filter((gpu) => fedShare(gpu) >= PARKED.below);
}

/** The driver's figures are noisy, so the least busy of many would always look starved. */
export function typicalGpu(observation: Observation): GpuState | undefined {
  const gpus = gpusInUse(observation);
  return gpus[Math.floor((gpus.length - 1) / 2)];
}

/** The busiest GPU that something computes on, where the driver's PIDs do not tell whether it is the job. */
export function unclaimedGpuBusy({ mean, instances }: Observation): number {
  const unclaimed = instances('gpu', 'busy').filter(
    (id) => mean(`gpu.${id}.processes`) && mean(`job.gpu.${id}.processes`) === null,
  );
  return Math.max(0, ...unclaimed.map((id) => (mean(`gpu.${id}.busy`) ?? 0) / 100));
}

/** The VRAM that is still free on this GPU. */
export function freeVram({ mean }: Observation, id: string): number | null {
  const [used, total] = [mean(`gpu.${id}.memUsed`), mean(`gpu.${id}.memTotal`)];
  return used === null || total === null ? null : total - used;
}

/** The GPUs that nothing computes on, and that are not hidden from the job. */
export function freeGpus({ mean, instances }: Observation): string[] {
  return instances('gpu', 'busy').filter(
    (id) =>
      (mean(`gpu.${id}.processes`) ?? 1) < 0.1 &&
      (mean(`gpu.${id}.busy`) ?? 100) < FREE_BELOW_PERCENT &&
      mean(`job.gpu.${id}.allocated`) !== 0,
  );
}

interface Link {
  name: string;
  rate: number;
  metrics: MetricId[];
}

/** The busiest path between ranks. An exchange flows both ways, unlike loading data. NVLink is not seen. */
export function linkTrafficOf({ mean }: Observation, gpus: GpuState[]): Link {
  const link = (name: string, ...metrics: MetricId[]): Link => ({
    name,
    metrics,
    rate: Math.min(...metrics.map((id) => mean(id) ?? 0)),
  });
  const overPcie = gpus.map(({ id }) =>
    link('PCIe', `gpu.${id}.pcieSend`, `gpu.${id}.pcieReceive`),
  );
  const links = [link('the network', 'net.send', 'net.receive'), ...overPcie];
  return links.reduce((busiest, other) => (other.rate > busiest.rate ? other : busiest));
}
