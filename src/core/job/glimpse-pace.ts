import { approach } from '../rates';
import type { TimeShares, TimeUse } from './time-ledger';

const PERIOD_MS = { alert: 100, settled: 300 };
const SETTLED = { afterSeconds: 15, within: 0.3, memorySeconds: 5 };

/**
 * Counters say how long a job waits, and glimpses only what for. While that stays the same, fewer
 * will do, and waking up is most of what watching a job costs.
 */
export class GlimpsePace {
  private readonly usual = new Map<TimeUse, number>();
  private steadySeconds = 0;

  get periodMs(): number {
    return PERIOD_MS[this.steadySeconds >= SETTLED.afterSeconds ? 'settled' : 'alert'];
  }

  advance(shares: TimeShares | null, seconds: number): void {
    let steady = shares !== null;
    for (const [use, share] of Object.entries(shares ?? {}) as [TimeUse, number | null][]) {
      const usual = this.usual.get(use) ?? share ?? 0;
      steady &&= Math.abs((share ?? 0) - usual) <= SETTLED.within;
      this.usual.set(use, approach(usual, share ?? 0, seconds / SETTLED.memorySeconds));
    }
    this.steadySeconds = steady ? this.steadySeconds + seconds : 0;
  }
}
