import { formatDuration } from '../../../shared/format';
import type { Row } from '../../../shared/history';
import { gpusHeld, linkTrafficOf, WAITING_POWER } from '../gpus';
import { durationOf, rangeOf, type Observation } from '../observation';
import { withoutLoss, type Rule } from '../rule';
import { largestStall } from '../waits';
import { advise, citeCpu, citeSlowestGpu } from '../wording';
import { QUIET, QUIET_GPU } from './idle';

/** How long it must stand still. A server or a disk may simply be slow to answer. */
const PATIENCE_MS = { usually: 4900, forDevice: 30_000 };
/** And longer than this many times any pause that it has come back from. */
const TIMES_EARLIER_PAUSE = 2;
const LEAST_PROGRESS_MS = 1900;
const SPINNING = { busyPercent: 95, shareOfWorkingPower: 0.65, linkBytesPerSecond: 2e7 };

type Motion = 'moving' | 'asleep' | 'spinning';

/** A GPU that waits in a collective for a rank that never comes reads as fully busy, on little power. */
function motionReader(observation: Observation): (row: Row) => Motion {
  const { past, valueIn } = observation;
  const gpus = gpusHeld(observation).map(({ id }) => ({
    id,
    workingWatts: past.reduce(
      (most, row) => Math.max(most, valueIn(`gpu.${id}.power`, row) ?? 0),
      0,
    ),
  }));
  return (row) => {
    const value = (id: Parameters<typeof valueIn>[0]): number | null => valueIn(id, row);
    const traffic = (value('job.read') ?? 0) + (value('job.write') ?? 0);
    if (traffic >= QUIET.job.bytesPerSecond || value('job.steps') || value('job.evaluating'))
      return 'moving';
    const busy = gpus.filter(
      ({ id }) => (value(`job.gpu.${id}.busy`) ?? value(`gpu.${id}.busy`) ?? 0) >= QUIET_GPU * 100,
    );
    if (busy.length === 0)
      return (value('job.cpu') ?? 1) < QUIET.job.cores * (value('job.ranks') ?? 1)
        ? 'asleep'
        : 'moving';
    const spins = busy.every(({ id, workingWatts }) => {
      const limit = Math.min(
        workingWatts * SPINNING.shareOfWorkingPower,
        (value(`gpu.${id}.powerLimit`) ?? Infinity) * WAITING_POWER,
      );
      return (
        (value(`gpu.${id}.busy`) ?? 0) >= SPINNING.busyPercent &&
        (value(`gpu.${id}.power`) ?? Infinity) <= limit
      );
    });
    // The rank that the others wait for may be at work on the CPU.
    const lateRankWorks = busy.length < gpus.length && (value('job.time.running') ?? 0) >= 50;
    return spins && !lateRankWorks ? 'spinning' : 'moving';
  };
}

function longestPause(rows: Row[], motionIn: (row: Row) => Motion): number {
  let [longest, pause] = [0, 0];
  for (const row of rows) {
    pause = motionIn(row) === 'moving' ? 0 : pause + row.end - row.start;
    longest = Math.max(longest, pause);
  }
  return longest;
}

export const hang: Rule = (observation) => {
  const { job, past, end } = observation;
  const last = past.at(-1);
  if (!job || job.interactive || !last || end?.exitCode === 0) return null;
  // Most jobs are plainly at work, and their past need not be read.
  const [lowestPower] = gpusHeld(observation.over([last]))
    .map(({ power }) => power ?? 1)
    .sort((a, b) => a - b);
  if ((lowestPower ?? 1) > WAITING_POWER && (observation.valueIn('job.cpu', last) ?? 1) > 0.5)
    return null;

  const motionIn = motionReader(observation);
  const stoppedAt = past.findLastIndex((row) => motionIn(row) === 'moving') + 1;
  const [before, since] = [past.slice(0, stoppedAt), past.slice(stoppedAt)];
  const stillMs = durationOf(since);
  if (stillMs < PATIENCE_MS.usually) return null;
  const still = observation.over(since);
  const stall = largestStall(still);
  const awaited = stall && stall.share >= 0.5 ? stall : undefined;
  const onDevice = awaited && (observation.mean('job.ranks') ?? 1) < 1.5;
  const spinning = motionIn(last) === 'spinning';
  if (
    (onDevice && stillMs < PATIENCE_MS.forDevice) ||
    (still.timeShare('stopped') ?? 0) >= 0.5 ||
    (spinning && linkTrafficOf(still, gpusHeld(still)).rate >= SPINNING.linkBytesPerSecond) ||
    durationOf(before.filter((row) => motionIn(row) === 'moving')) < LEAST_PROGRESS_MS ||
    stillMs < longestPause(before, motionIn) * TIMES_EARLIER_PAUSE
  )
    return null;

  const how = spinning
    ? 'Its GPUs read busy on little power, as they do in a collective that one rank never joins.'
    : awaited
      ? `It is waiting ${awaited.awaiting}.`
      : (still.timeShare('lock') ?? 0) >= 0.5
        ? 'It is waiting on a lock, and nothing in the job is working.'
        : 'Nothing in it is working.';
  return {
    cause: 'hang',
    confidence: stillMs >= PATIENCE_MS.forDevice ? 'high' : 'medium',
    severity: 'serious',
    headline: `The job was running, and has made no progress for ${formatDuration(Math.round(stillMs / 1000) * 1000)}. ${how}`,
    ...withoutLoss(observation),
    range: rangeOf(since),
    evidence: [...citeCpu(still), ...citeSlowestGpu(still)],
    advice: advise(
      {
        text: 'See where each of its threads has stopped.',
        fix: `py-spy dump --subprocesses --pid ${job.pid}`,
      },
      (spinning || (observation.mean('job.ranks') ?? 1) > 1.5) && {
        text: 'Check that every rank takes the same number of steps, and joins every collective.',
        fix: 'export TORCH_DISTRIBUTED_DEBUG=DETAIL NCCL_DEBUG=WARN',
      },
      !spinning &&
        !awaited && {
          text: 'Workers that are forked while another thread holds a lock never get it. Start them afresh, and with a time limit.',
          fix: 'DataLoader(..., multiprocessing_context="spawn", timeout=120)',
        },
      awaited?.use === 'network' &&
        'Give every request a timeout, and check the server. A debugger’s prompt looks the same.',
      awaited?.use === 'diskRead' && {
        text: 'A mount or a disk may have stopped answering.',
        fix: 'dmesg | tail',
      },
    ),
  };
};
