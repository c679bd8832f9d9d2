import { STALLS } from '../job/time-ledger';
import type { Observation } from './observation';

const AWAITING: Record<Stall['use'], string> = {
  diskRead: 'for the disk',
  diskWrite: 'for its writes to reach the disk',
  memory: 'for memory',
  network: 'for the network',
  workers: 'for its workers',
  queued: 'for a core',
};

export interface Stall {
  use: (typeof STALLS)[number];
  share: number;
  awaiting: string;
}

export function largestStall({ timeShare }: Observation, except?: Stall['use']): Stall | undefined {
  return STALLS.flatMap((use) => {
    const share = timeShare(use);
    return share === null || use === except ? [] : { use, share, awaiting: AWAITING[use] };
  }).sort((a, b) => b.share - a.share)[0];
}
