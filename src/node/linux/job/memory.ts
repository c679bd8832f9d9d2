import { parseMemoryRollup, type MemoryRollup } from '../../../core/linux/process';
import { estimateJobMemory, isSweepOutdated, type MemorySweep } from '../../../core/job/memory';
import type { TrackedProcess } from '../../../core/processes/table';
import { CollectorFault } from '../../source';
import type { Files } from '../files';

/** The least wait between sweeps, and the wait as a multiple of what the last one took. */
const PACE = { changing: { leastMs: 1000, perMs: 100 }, steady: { leastMs: 10_000, perMs: 2000 } };
const LONGEST_WAIT_MS = 120_000;
const DEADLINE_MS = 30_000;

/**
 * The job's PSS. To tell it, the kernel walks a process's page tables under its memory lock, so
 * sweeps are rare and paced by their own cost, and resident sizes bridge the time between them.
 */
export class JobMemory {
  private sweep: MemorySweep | undefined;
  private sweeping = false;
  private startedAtMs = -Infinity;
  private tookMs = 0;

  constructor(private readonly files: Files) {}

  measure(members: TrackedProcess[], nowMs: number): number | null {
    const readings = members
      .map(({ reading }) => reading)
      .filter(({ state }) => state !== 'zombie');
    const { leastMs, perMs } =
      PACE[!this.sweep || isSweepOutdated(this.sweep, readings) ? 'changing' : 'steady'];
    const waitedMs = nowMs - this.startedAtMs;
    if (this.sweeping && waitedMs > DEADLINE_MS) {
      throw new CollectorFault('timed-out', 'The kernel has not answered for the job’s memory.');
    }
    if (
      !this.sweeping &&
      waitedMs >= Math.min(LONGEST_WAIT_MS, Math.max(leastMs, this.tookMs * perMs))
    ) {
      void this.startSweep(
        readings.map(({ pid }) => pid),
        nowMs,
      );
    }
    if (!this.sweep) return null;
    const bytes = estimateJobMemory(this.sweep, readings);
    if (bytes !== null) return bytes;
    throw new CollectorFault(
      'denied',
      'The job’s memory and disk traffic are hidden from this user. Its owner, or root, can see them.',
    );
  }

  private async startSweep(pids: number[], nowMs: number): Promise<void> {
    this.sweeping = true;
    this.startedAtMs = nowMs;
    const began = performance.now();
    const sweep = new Map<number, MemoryRollup | null>();
    for (const pid of pids) {
      sweep.set(
        pid,
        parseMemoryRollup(await this.files.readInBackground(`/proc/${pid}/smaps_rollup`)),
      );
    }
    this.sweep = sweep;
    this.tookMs = performance.now() - began;
    this.sweeping = false;
  }
}
