import {
  MemoryEstimate,
  type JobBytes,
  type MemberMemory,
  type SweptMember,
} from '../../../core/job/memory';
import { parseMemoryRollup, parseResidentMemory } from '../../../core/linux/process';
import type { TrackedProcess } from '../../../core/processes/table';
import { Background } from '../../background';
import { CollectorFault } from '../../source';
import type { Host } from '../host';

/** The least wait between sweeps, and the wait as a multiple of what the last one took. */
const PACE = { inDoubt: { leastMs: 900, perMs: 100 }, steady: { leastMs: 10_000, perMs: 2000 } };
/** Each sweep that tells nothing new doubles the wait, up to this factor. */
const MAX_BACKING_OFF = 8;
const LONGEST_WAIT_MS = 120_000;
const DEADLINE_MS = 30_000;
const MAX_SWEEPS_DISTRUSTED = 2;

interface Sweep {
  swept: SweptMember[];
  tookMs: number;
}

/**
 * The job's memory, with shared pages counted once. To tell what is shared the kernel walks a
 * process's page tables under its memory lock, so sweeps are rare and paced by their own cost.
 */
export class JobMemory {
  private readonly estimate: MemoryEstimate;
  private readonly pace = {
    doing: 'Reading the job’s memory',
    everyMs: 0,
    deadlineMs: DEADLINE_MS,
  };
  private readonly sweeps = new Background(() => this.sweep(), this.pace);
  private readonly known = new WeakMap<TrackedProcess, { key: string; memory: MemberMemory }>();
  private members: MemberMemory[] = [];
  private latest: Sweep | undefined;
  private backingOff = 1;
  private distrusted = MAX_SWEEPS_DISTRUSTED;
  private itemised = false;

  constructor(private readonly host: Host) {
    this.estimate = new MemoryEstimate(host.pageBytes);
  }

  /** Null until the first sweep. `held` is unknown where the kernel does not itemise memory. */
  measure(
    processes: TrackedProcess[],
    nowMs: number,
  ): (Pick<JobBytes, 'total'> & Partial<JobBytes>) | null {
    this.members = processes.flatMap((process) => this.look(process) ?? []);
    try {
      this.accept(this.sweeps.poll(nowMs));
    } catch (error) {
      if (error instanceof CollectorFault && error.state === 'starting') return null;
      throw error;
    }
    const { total, held } = this.estimate.estimate(this.members);
    const inDoubt = this.estimate.isInDoubt(this.members) && !!this.latest?.swept.length;
    const { leastMs, perMs } = PACE[inDoubt ? 'inDoubt' : 'steady'];
    const waitMs = Math.max(leastMs, (this.latest?.tookMs ?? 0) * perMs);
    this.pace.everyMs = Math.min(LONGEST_WAIT_MS, waitMs * (inDoubt ? this.backingOff : 1));
    return this.itemised ? { total, held } : { total };
  }

  private look(process: TrackedProcess): MemberMemory | undefined {
    const {
      pid,
      parentPid,
      state,
      residentBytes,
      minorFaults = 0,
      forked = false,
    } = process.reading;
    if (state === 'zombie') return undefined;
    // Memory neither grows without a fault nor shrinks without the resident size showing it.
    const key = `${residentBytes} ${minorFaults}`;
    const known = this.known.get(process);
    if (known?.key === key) return known.memory;
    const parts = parseResidentMemory(this.host.files.poll(`/proc/${pid}/status`));
    this.itemised ||= parts !== null;
    const resident = parts ?? { anonymous: residentBytes ?? 0, shared: 0, file: 0 };
    const memory = { pid, parentPid, forked, minorFaults, ...resident };
    this.known.set(process, { key, memory });
    return memory;
  }

  private accept(sweep: Sweep): void {
    if (sweep === this.latest) return;
    this.latest = sweep;
    const { swept } = sweep;
    if (swept.length === 0) return;
    // A fork or an exit during the sweep leaves shares that do not add up.
    const pids = new Set(swept.map(({ member }) => member.pid));
    const whole =
      pids.size === this.members.length && this.members.every(({ pid }) => pids.has(pid));
    if (!whole && this.distrusted++ < MAX_SWEEPS_DISTRUSTED) return;
    this.distrusted = 0;
    const news = this.estimate.correct(swept);
    this.backingOff = news ? 1 : Math.min(MAX_BACKING_OFF, this.backingOff * 2);
  }

  private async sweep(): Promise<Sweep> {
    // Until its cost is known, so that the next does not start as this one is collected.
    this.pace.everyMs = Math.max(this.pace.everyMs, PACE.inDoubt.leastMs);
    const [beganMs, usage] = [performance.now(), process.cpuUsage()];
    const swept = [];
    for (const member of this.members) {
      const text = await this.host.files.readInBackground(`/proc/${member.pid}/smaps_rollup`);
      const rollup = parseMemoryRollup(text);
      if (rollup) swept.push({ member, rollup });
    }
    // Beside a job that fills every core, most of the wall time is spent waiting for one.
    const { user, system } = process.cpuUsage(usage);
    return { swept, tookMs: Math.min(performance.now() - beganMs, (user + system) / 1000) };
  }
}
