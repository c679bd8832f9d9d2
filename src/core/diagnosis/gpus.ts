import type { Observation } from './observation';

const LEAST_OWN_SHARE = 0.8;
const SLOWED_PERCENT = 10;

export interface GpuState {
  id: string;
  /** From 0 to 1. */
  busy: number;
}

/** The GPUs that the job holds, least busy first. Without a job, those that anything computes on. */
export function gpusInUse({ job, mean, instances }: Observation): GpuState[] {
  return instances('gpu', 'busy')
    .flatMap((id) => {
      const busy = mean(`gpu.${id}.busy`);
      const holders = mean(job ? `job.gpu.${id}.processes` : `gpu.${id}.processes`);
      const inUse = holders === null ? !job && (busy ?? 0) > 0 : holders >= 0.5;
      return busy !== null && inUse ? { id, busy: busy / 100 } : [];
    })
    .sort((a, b) => a.busy - b.busy);
}

/** The busiest GPU that something computes on, where the driver's PIDs do not tell whether it is the job. */
export function unclaimedGpuBusy({ mean, instances }: Observation): number {
  const unclaimed = instances('gpu', 'busy').filter(
    (id) => mean(`gpu.${id}.processes`) && mean(`job.gpu.${id}.processes`) === null,
  );
  return Math.max(0, ...unclaimed.map((id) => (mean(`gpu.${id}.busy`) ?? 0) / 100));
}

/** Why a busy GPU may be no good news; null if nothing speaks against it. */
export function doubtAbout({ job, mean }: Observation, { id, busy }: GpuState): string | null {
  const slowed = Math.max(
    mean(`gpu.${id}.throttleThermal`) ?? 0,
    mean(`gpu.${id}.throttleHardware`) ?? 0,
  );
  if (slowed >= SLOWED_PERCENT) return 'heat or its power supply is lowering its clocks';
  const neighbours = (mean(`gpu.${id}.processes`) ?? 0) - (mean(`job.gpu.${id}.processes`) ?? 0);
  const ownShare = (mean(`job.gpu.${id}.busy`) ?? 0) / 100 / busy;
  return job && neighbours >= 0.5 && ownShare < LEAST_OWN_SHARE
    ? 'another process is using it too'
    : null;
}
