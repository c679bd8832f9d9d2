import type { Cause, Finding, Verdict } from '../../shared/report';
import type { Observation } from './observation';
import type { Rule, Threat } from './rule';
import { contention } from './rules/contention';
import { cpuBound } from './rules/cpu-bound';
import { cpuQuota } from './rules/cpu-quota';
import { diskRead } from './rules/disk-read';
import { diskWrite } from './rules/disk-write';
import { gpuBound } from './rules/gpu-bound';
import { gpuCommunication } from './rules/gpu-communication';
import { gpuImbalance } from './rules/gpu-imbalance';
import { gpuThrottled } from './rules/gpu-throttled';
import { gpuUnderfed } from './rules/gpu-underfed';
import { gpuUnused } from './rules/gpu-unused';
import { hang } from './rules/hang';
import { idle } from './rules/idle';
import { loaderCpu } from './rules/loader-cpu';
import { memoryPressure } from './rules/memory-pressure';
import { network } from './rules/network';
import { oversubscribed } from './rules/oversubscribed';
import { singleThread } from './rules/single-thread';
import { unknown } from './rules/unknown';
import { vramPressure } from './rules/vram-pressure';
import { workerRestart } from './rules/worker-restart';
import { diskFull } from './threats/disk-full';
import { oomKilled } from './threats/oom-killed';
import { ramExhaustion } from './threats/ram-exhaustion';
import { shmExhaustion } from './threats/shm-exhaustion';
import { vramExhaustion } from './threats/vram-exhaustion';

/** A job that does nothing has no pace to explain. */
const AT_REST: Rule[] = [hang, idle];
/** All are asked, and ranked by the time that they cost. */
const LOSSES: Rule[] = [
  memoryPressure,
  diskRead,
  diskWrite,
  network,
  loaderCpu,
  workerRestart,
  oversubscribed,
  cpuQuota,
  contention,
  vramPressure,
  gpuUnderfed,
  gpuUnused,
  gpuThrottled,
  gpuImbalance,
  gpuCommunication,
];
/** Asked in order where nothing is lost by waiting. A thread that waits does not set the pace. */
const UNHINDERED: Rule[] = [gpuBound, singleThread, cpuBound];
const FORECASTS: Threat[] = [ramExhaustion, vramExhaustion, shmExhaustion, diskFull];

/** Where two rules see the same lost time, the first gives the fuller account of it. */
const SUBSUMES: Partial<Record<Cause, Cause[]>> = {
  'vram-pressure': ['gpu-underfed'],
  'gpu-unused': ['gpu-underfed'],
  'gpu-imbalance': [
    'gpu-underfed',
    'vram-pressure',
    'gpu-communication',
    'disk-read',
    'network',
    'loader-cpu',
  ],
  'gpu-throttled': ['gpu-imbalance'],
  'disk-write': ['gpu-imbalance'],
  oversubscribed: ['loader-cpu'],
};
/** It must account for this much of the other's loss to do so. */
const SAME_LOSS = 0.7;
/** Where a loss cannot be measured, it is ranked as if it were this. */
const UNMEASURED_LOSS = 0.2;

const costOf = ({ lostShare }: Verdict): number => lostShare ?? UNMEASURED_LOSS;

function firstOf(rules: Rule[], observation: Observation): Verdict | null {
  for (const rule of rules) {
    const verdict = rule(observation);
    if (verdict) return verdict;
  }
  return null;
}

/** The costliest first, without those that another accounts for. */
export function rankLosses(losses: Verdict[]): Verdict[] {
  return losses
    .filter(
      (loss) =>
        !losses.some(
          (other) =>
            SUBSUMES[other.cause]?.includes(loss.cause) &&
            costOf(other) >= costOf(loss) * SAME_LOSS,
        ),
    )
    .sort((a, b) => costOf(b) - costOf(a));
}

/** The verdict, then the lesser causes of lost time. */
export function judge(observation: Observation): [Verdict, ...Verdict[]] {
  const atRest = firstOf(AT_REST, observation);
  if (atRest) return [atRest];
  const [costliest, ...lesser] = rankLosses(LOSSES.flatMap((rule) => rule(observation) ?? []));
  return costliest
    ? [costliest, ...lesser]
    : [firstOf(UNHINDERED, observation) ?? unknown(observation)];
}

/** A death, then what will run out, soonest first. */
export function findThreats(observation: Observation): Finding[] {
  if (observation.timed === false) return [];
  const death = oomKilled(observation);
  const coming = FORECASTS.flatMap((rule) => rule(observation) ?? []).sort(
    (a, b) => (a.etaSeconds ?? 0) - (b.etaSeconds ?? 0),
  );
  // A death tells of the leak that led to it, and shared memory is part of what a job holds.
  const toldAlready = (death && observation.end) || coming[0]?.cause === 'shm-exhaustion';
  return [
    ...(death ? [death] : []),
    ...coming.filter(({ cause }) => !toldAlready || cause !== 'ram-exhaustion'),
  ];
}

export const isProblem = ({ severity }: Verdict): boolean =>
  severity === 'notice' || severity === 'serious';

export const asFindings = (verdicts: Verdict[]): Finding[] =>
  verdicts.filter(isProblem).map((verdict) => ({ ...verdict, etaSeconds: null }));
