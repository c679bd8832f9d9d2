import { gpusInUse, FULLY_BUSY, WAITING_POWER } from '../gpus';
import type { Observation } from '../observation';
import { isWorthMentioning, slack, verdictOn, type Loss, type Rule } from '../rule';
import { around, gainFrom } from '../speedup';
import { largestStall } from '../waits';
import { advise, asPercent, cite, citeGpu } from '../wording';

const SPREAD = { busy: 0.15, power: 0.25, rankWait: 0.15 };
const MOSTLY = 0.8;
const LONG_SECONDS = 25;
/** Of its limit, what a GPU draws while its kernels only wait. */
const SPINNING_POWER = 0.2;

type Straggler = Pick<Loss, 'problem' | 'evidence' | 'confidence'> & { lostShare: number };
type StragglingGpu = Straggler & { gpu: string };

/** Its peers wait for it inside a kernel, so they read as busy and it does not. */
function idleGpu(observation: Observation): StragglingGpu | null {
  const gpus = gpusInUse(observation).sort((a, b) => a.busy - b.busy);
  const [slow, fast] = [gpus[0], gpus[Math.ceil((gpus.length - 1) / 2)]];
  // A rank that does nothing at all is not slow, and may be hung.
  if (!slow || !fast || (slow.busy === 0 && (observation.timeShare('running') ?? 1) < 0.5))
    return null;
  const lostShare = fast.busy - slow.busy;
  if (lostShare < SPREAD.busy - slack(observation, 'gpu-imbalance')) return null;
  // A stray low reading is not a slow rank: that one is behind in most rows, or for long.
  const { rows, valueIn, seconds } = observation;
  const behind = rows.filter(
    (row) => (valueIn(`gpu.${slow.id}.busy`, row) ?? 100) < (fast.busy - lostShare / 2) * 100,
  );
  if (behind.length < rows.length * MOSTLY && seconds < LONG_SECONDS) return null;
  return {
    gpu: slow.id,
    lostShare,
    problem: `The rank on GPU ${slow.id} holds up the others ${asPercent(lostShare)} of the time`,
    evidence: [
      ...citeGpu(slow),
      {
        text: `GPU ${fast.id} reads ${asPercent(fast.busy)} busy, as one does that waits in a collective.`,
        metrics: [`gpu.${fast.id}.busy`, `gpu.${fast.id}.power`],
      },
    ],
  };
}

/** With more work on one GPU, all read as busy, and only power tells working from waiting. */
function overloadedGpu(observation: Observation): StragglingGpu | null {
  const gpus = gpusInUse(observation);
  if (gpus.some(({ busy, power }) => busy < FULLY_BUSY || power === null)) return null;
  gpus.sort((a, b) => (a.power ?? 0) - (b.power ?? 0));
  const [waiting, working] = [gpus[0], gpus.at(-1)];
  const [least, most] = [waiting?.power ?? 0, working?.power ?? 0];
  if (
    !waiting ||
    !working ||
    most - least < SPREAD.power ||
    least > WAITING_POWER + SPREAD.power / 2
  )
    return null;
  const lostShare = Math.min(0.9, (most - least) / (most - SPINNING_POWER));
  return {
    gpu: working.id,
    lostShare,
    confidence: 'low',
    problem: `GPU ${working.id} seems to have more work than the others, which wait for it about ${asPercent(lostShare)} of the time`,
    evidence: [
      {
        text: `GPU ${working.id} draws ${asPercent(most)} of its power limit, and GPU ${waiting.id} only ${asPercent(least)}.`,
        metrics: [`gpu.${working.id}.power`, `gpu.${waiting.id}.power`],
      },
    ],
  };
}

export const stragglingGpu = (observation: Observation): StragglingGpu | null =>
  idleGpu(observation) ?? overloadedGpu(observation);

function slowProcess(observation: Observation): Straggler | null {
  const lostShare = (observation.mean('job.rankWait') ?? 0) / 100;
  if (
    lostShare < SPREAD.rankWait - slack(observation, 'gpu-imbalance') ||
    gpusInUse(observation).length > 0
  )
    return null;
  return {
    lostShare,
    problem: `One rank holds up the others ${asPercent(lostShare)} of the time`,
    evidence: cite(
      observation,
      'job.rankWait',
      (share) => `The other ranks rest ${share} of the time while it does not.`,
    ),
  };
}

export const gpuImbalance: Rule = (observation) => {
  const { job, mean } = observation;
  // GPUs that one process drives in turn, or that belong to different jobs, do not wait for each other.
  if (!job || (mean('job.ranks') ?? 2) < 1.5) return null;
  const straggler = stragglingGpu(observation) ?? slowProcess(observation);
  if (!straggler || !isWorthMentioning(observation, 'gpu-imbalance', straggler.lostShare))
    return null;
  const stall = largestStall(observation);
  const reason = stall && stall.share >= straggler.lostShare / 2 ? stall : undefined;
  return verdictOn(observation, {
    ...straggler,
    cause: 'gpu-imbalance',
    remedy: 'Evening out the ranks',
    speedup: straggler.confidence === 'low' ? null : around(gainFrom(straggler.lostShare)),
    evidence: [
      ...straggler.evidence,
      ...(reason
        ? cite(
            observation,
            `job.time.${reason.use}`,
            (share) => `The slow rank waits ${reason.awaiting} ${share} of the time.`,
          )
        : []),
    ],
    advice: advise(
      'Give every rank the same work: equal shards, batches of equal length, and the same storage.',
      'Move what only one rank does, such as logging, evaluating and saving, out of the step.',
    ),
  });
};
