import type { Verdict } from '../../shared/report';
import type { Observation } from './observation';

/** Waits are sampled, and the CPU spent on fetching goes away with them, so the gain leans high. */
const GAIN_RANGE = { low: 0.85, high: 1.5 };
/** Past this the job is all but stopped, and the little that it does says nothing of its pace. */
const GREATEST_LOSS = 0.97;

const toTenths = (factor: number): number => Math.round(factor * 10) / 10;

/** The gain from winning back a share of the job's time, up to what its cores allow. */
export function estimateSpeedup(
  { mean }: Observation,
  lostShare: number | null,
): Verdict['speedup'] {
  if (lostShare === null || lostShare > GREATEST_LOSS) return null;
  const unhindered = 1 / (1 - lostShare);
  const [used, allowed] = [mean('job.cpu'), mean('job.cpuLimit')];
  const untilCoresFill = used && allowed ? allowed / used : Infinity;
  // Idle compute threads spin, which overstates the cores needed; so that limit only lowers the low end.
  const high = 1 + (unhindered - 1) * GAIN_RANGE.high;
  const low = Math.max(
    1,
    high / 2,
    Math.min(untilCoresFill, 1 + (unhindered - 1) * GAIN_RANGE.low),
  );
  return { low: toTenths(low), high: toTenths(high) };
}
