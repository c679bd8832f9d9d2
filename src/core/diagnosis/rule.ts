import type { Cause, Verdict } from '../../shared/report';
import type { Observation } from './observation';

/** A pure function: the verdict, or null where its cause is not the one. */
export type Rule = (observation: Observation) => Omit<Verdict, 'recurrence' | 'range'> | null;

const WORTH_MENTIONING = { toAppear: 0.1, toStay: 0.06 };
const SERIOUS = 0.2;

/** The least share of time that a cause must cost to be the verdict. */
export function leastLoss({ incumbent }: Observation, cause: Cause): number {
  return incumbent === cause ? WORTH_MENTIONING.toStay : WORTH_MENTIONING.toAppear;
}

/** How far below its threshold, as a share, a verdict that is on show may sink. */
export function slack({ incumbent }: Observation, cause: Cause): number {
  return incumbent === cause ? 0.05 : 0;
}

export function severityOf(lostShare: number | null): Verdict['severity'] {
  return lostShare !== null && lostShare >= SERIOUS ? 'serious' : 'notice';
}

/** A verdict that names no loss. */
export const NO_LOSS = { lostShare: null, speedup: null } as const;
