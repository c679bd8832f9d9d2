import type { TimeUse } from '../job/time-ledger';
import type { Observation } from './observation';

/** The waits that have a cause outside the training thread, and how each reads in a sentence. */
const STALLS = {
  diskRead: 'for the disk',
  diskWrite: 'for its writes to reach the disk',
  memory: 'for memory',
  network: 'for the network',
  workers: 'for its workers',
  queued: 'for a core',
} satisfies Partial<Record<TimeUse, string>>;

export interface Stall {
  use: keyof typeof STALLS;
  share: number;
  awaiting: string;
}

export function largestStall({ timeShare }: Observation, except?: Stall['use']): Stall | undefined {
  return (Object.keys(STALLS) as Stall['use'][])
    .flatMap((use) => {
      const share = timeShare(use);
      return share === null || use === except ? [] : { use, share, awaiting: STALLS[use] };
    })
    .sort((a, b) => b.share - a.share)[0];
}
