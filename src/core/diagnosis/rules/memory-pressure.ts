import { sumKnown } from '../../rates';
import { gpusInUse } from '../gpus';
import { headroomOf } from '../headroom';
import type { Observation } from '../observation';
import { leastLoss, severityOf, slack, type Rule } from '../rule';
import { estimateSpeedup } from '../speedup';
import { advise, asBytes, asPercent, cite, citeHeadroom } from '../wording';

/** With less than both of these left, cache included, the kernel has nothing cheap to drop. */
const NEARLY_FULL = { shareOfLimit: 0.1, bytes: 8 * 2 ** 30 };
const THRASHING = {
  swapBytesPerSecond: 1e6,
  majorFaultsPerSecond: 20,
  pressure: 0.02,
  headroomBytes: 2 ** 30,
};

/** Time lost to reclaiming memory, and to reading back pages that were in use when they were dropped. */
function lossOf({ job, mean, timeShare }: Observation, squeezed: boolean): number | null {
  const pressure = mean('mem.pressure');
  const stalled = pressure === null ? null : pressure / 100;
  const reclaiming = timeShare('memory');
  if (!job || reclaiming === null) return stalled;
  const faulting = (mean('job.majorFaults') ?? 0) >= THRASHING.majorFaultsPerSecond;
  // A mapped data set faults too, however much memory is to spare.
  if (!faulting || !(squeezed || (stalled ?? 1) >= THRASHING.pressure)) return reclaiming;
  // Reclaiming and unpacking compressed swap burn CPU, which looks like work in the job's own states.
  return Math.min(1, Math.max(sumKnown([reclaiming, timeShare('diskRead')]) ?? 0, stalled ?? 0));
}

export const memoryPressure: Rule = (observation) => {
  const { job, mean, timeShare } = observation;
  const headroom = headroomOf(observation);
  const share = NEARLY_FULL.shareOfLimit + slack(observation, 'memory-pressure');
  if (!headroom || headroom.bytes > Math.min(NEARLY_FULL.bytes, headroom.limitBytes * share))
    return null;

  const swapping = (mean('mem.swapIn') ?? 0) >= THRASHING.swapBytesPerSecond;
  const waited = lossOf(observation, swapping || headroom.bytes < THRASHING.headroomBytes);
  const [gpu] = gpusInUse(observation);
  const lostShare = waited === null ? null : Math.min(waited, 1 - (gpu?.busy ?? 0));
  if (lostShare === null ? !swapping : lostShare < leastLoss(observation, 'memory-pressure'))
    return null;

  const full = headroom.capped
    ? `The job has filled its ${asBytes(headroom.limitBytes)} memory limit`
    : 'RAM is full';
  const doing = swapping ? 'swapping' : 'dropping pages and reading them back';
  const speedup = job ? estimateSpeedup(observation, lostShare) : null;
  const others = (mean('mem.used') ?? 0) - (mean('job.mem') ?? Infinity);
  return {
    cause: 'memory-pressure',
    confidence: timeShare('memory') !== null ? 'high' : lostShare === null ? 'low' : 'medium',
    severity: lostShare === null ? 'serious' : severityOf(lostShare),
    headline:
      lostShare === null
        ? `${full}, and the machine is ${doing}.`
        : `${full}, and ${asPercent(lostShare)} of the time goes to ${doing}.`,
    lostShare,
    speedup,
    evidence: [
      ...citeHeadroom(headroom),
      ...cite(observation, 'job.mem', (bytes) => `The job holds ${bytes}.`),
      ...(swapping
        ? cite(observation, 'mem.swapIn', (rate) => `Memory is read back from swap at ${rate}.`)
        : []),
      ...cite(
        observation,
        job ? 'job.majorFaults' : 'mem.majorFaults',
        (rate) => `Major page faults run at ${rate}.`,
      ),
      ...cite(
        observation,
        'mem.pressure',
        (share) => `Some task waits for memory ${share} of the time.`,
      ),
    ],
    advice: advise(
      headroom.capped && 'Raise the job’s memory limit: --memory in Docker, --mem in Slurm.',
      !headroom.capped &&
        others > headroom.limitBytes / 4 &&
        `Other programs hold ${asBytes(others)}. Close those that you can.`,
      'Use fewer loader workers or a smaller prefetch_factor: each worker holds batches of its own.',
      'Keep less of the data set in memory, and keep it in arrays: forked workers slowly copy lists of Python objects.',
    ),
  };
};
