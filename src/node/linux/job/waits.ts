import type { Trainer } from '../../../core/job/members';
import { StorageDirection, type Traffic } from '../../../core/job/storage-direction';
import { STALLS, TimeLedger, type TimeShares, type TimeUse } from '../../../core/job/time-ledger';
import { parseSchedStat, type Schedule } from '../../../core/linux/process';
import { approach, Counters, perSecond, sumKnown } from '../../../core/rates';
import type { Draft } from '../../source';
import type { Files } from '../files';
import { glimpseThread, HelperThreads } from './threads';

const GLIMPSE_PERIOD_MS = 100;
const MAX_TRAINERS = 16;
const STALL_MEMORY_SECONDS = 3;
/** Taking the worst of equal ranks at every frame would add up their noise. */
const STALL_LEAD_TO_TAKE_OVER = 0.15;

function trafficOf({ values, machine }: Draft): Traffic {
  const borrowed = values['job.read'] == null;
  const rate = (way: 'read' | 'write'): number | null | undefined =>
    borrowed
      ? sumKnown([
          values[`disk.${way}`],
          ...machine.mounts.map(({ id }) => values[`mount.${id}.${way}`]),
        ])
      : values[`job.${way}`];
  return { read: rate('read') ?? 0, write: rate('write') ?? 0, borrowed };
}

class TrainerClock {
  /** The recent share of its time lost to waiting. */
  stall = 0;
  shares: TimeShares | null = null;
  private readonly directory: string;
  private readonly ledger = new TimeLedger();
  private readonly direction = new StorageDirection();
  private readonly helpers: HelperThreads;
  private readonly schedule = new Counters<Schedule | null>();

  constructor(
    private readonly files: Files,
    pid: number,
  ) {
    this.directory = `/proc/${pid}/task/${pid}`;
    this.helpers = new HelperThreads(files, pid);
  }

  glimpse(): void {
    const activity = glimpseThread(this.files, this.directory);
    if (activity) this.ledger.glimpse(activity, this.helpers.glimpse);
  }

  settle(trainer: Trainer, traffic: Traffic, nowMs: number): void {
    const change = this.schedule.advance(
      parseSchedStat(this.files.poll(`${this.directory}/schedstat`)),
      nowMs,
    );
    this.helpers.survey(trainer, nowMs);
    if (change.seconds === 0) return;
    const running = perSecond(change, (now) => now?.runningSeconds);
    const queued = perSecond(change, (now) => now?.queuedSeconds);
    this.shares = this.ledger.settle(
      running === null || queued === null ? null : { running, queued },
      {
        writing: this.direction.advance(traffic, this.ledger.sawWriteWait, change.seconds),
        threadsQueued: this.helpers.queuedShare,
      },
    );
    const stall = sumKnown(STALLS.map((use) => this.shares?.[use])) ?? 0;
    this.stall = approach(this.stall, stall, change.seconds / STALL_MEMORY_SECONDS);
  }
}

/** Measures where the job's time goes, by glimpsing its threads between frames. */
export class WaitSampler {
  private clocks = new Map<number, TrainerClock>();
  private paceSetter: TrainerClock | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly files: Files) {
    this.scheduleGlimpse();
  }

  collect(draft: Draft, trainers: Trainer[]): void {
    const earlier = this.clocks;
    const traffic = trafficOf(draft);
    this.clocks = new Map();
    for (const trainer of trainers.slice(0, MAX_TRAINERS)) {
      const { pid } = trainer.process;
      const clock = earlier.get(pid) ?? new TrainerClock(this.files, pid);
      this.clocks.set(pid, clock);
      clock.settle(trainer, traffic, draft.nowMs);
    }
    // Ranks move in step, so the most stalled one sets the pace.
    const standing = (clock: TrainerClock): number =>
      clock.stall + (clock === this.paceSetter ? STALL_LEAD_TO_TAKE_OVER : 0);
    [this.paceSetter] = [...this.clocks.values()]
      .filter(({ shares }) => shares)
      .sort((a, b) => standing(b) - standing(a));
    for (const [use, share] of Object.entries(this.paceSetter?.shares ?? {})) {
      draft.values[`job.time.${use as TimeUse}`] = share === null ? null : Math.max(0, share * 100);
    }
  }

  close(): void {
    clearTimeout(this.timer);
  }

  /** Jittered, so that it cannot lock onto the training step. */
  private scheduleGlimpse(): void {
    const delayMs = Math.round(GLIMPSE_PERIOD_MS * (0.5 + Math.random()));
    this.timer = setTimeout(() => {
      for (const clock of this.clocks.values()) clock.glimpse();
      this.scheduleGlimpse();
    }, delayMs);
  }
}
