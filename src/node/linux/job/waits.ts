import type { Trainer } from '../../../core/job/members';
import { TimeLedger, type TimeUse } from '../../../core/job/time-ledger';
import { parseSchedStat, type Schedule } from '../../../core/linux/process';
import { Counters, perSecond, sumKnown } from '../../../core/rates';
import type { Values } from '../../../shared/metrics';
import type { Files } from '../files';
import { glimpseThread, HelperThreads } from './threads';

const GLIMPSE_PERIOD_MS = 100;
const MAX_TRAINERS = 16;
/** How long the mix of reads and writes, and each rank's stall, are remembered. */
const MEMORY_SECONDS = 3;
const STALLS: TimeUse[] = ['diskRead', 'diskWrite', 'memory', 'network', 'workers', 'queued'];

class TrainerClock {
  /** The recent share of its time lost to waiting. */
  stall = 0;
  private readonly directory: string;
  private readonly ledger = new TimeLedger();
  private readonly helpers: HelperThreads;
  private readonly schedule = new Counters<Schedule | null>();
  private readonly traffic = { read: 0, write: 0 };

  constructor(
    private readonly files: Files,
    pid: number,
  ) {
    this.directory = `/proc/${pid}/task/${pid}`;
    this.helpers = new HelperThreads(files);
  }

  glimpse(): void {
    const activity = glimpseThread(this.files, this.directory);
    if (activity) this.ledger.glimpse(activity, this.helpers.glimpse);
  }

  settle(trainer: Trainer, nowMs: number): Record<TimeUse, number | null> | null {
    const change = this.schedule.advance(
      parseSchedStat(this.files.poll(`${this.directory}/schedstat`)),
      nowMs,
    );
    const running = perSecond(change, (now) => now?.runningSeconds);
    const queued = perSecond(change, (now) => now?.queuedSeconds);
    const weight = 1 - Math.exp(-change.seconds / MEMORY_SECONDS);
    for (const way of ['read', 'write'] as const) {
      const rate =
        sumKnown([trainer.process, ...trainer.workers].map(({ rates }) => rates[way])) ?? 0;
      this.traffic[way] += (rate - this.traffic[way]) * weight;
    }
    // Reads through FUSE, and of metadata, leave no byte count; so a trickle of log lines is not enough.
    const writeShare = this.traffic.write / (this.traffic.read + this.traffic.write + 50_000);

    this.helpers.survey(trainer, nowMs);
    if (change.seconds === 0) return null;
    const shares = this.ledger.settle(
      running === null || queued === null ? null : { running, queued },
      writeShare,
    );
    this.stall += ((sumKnown(STALLS.map((use) => shares?.[use])) ?? 0) - this.stall) * weight;
    return shares;
  }
}

/** Measures where the job's time goes, by glimpsing its threads between frames. */
export class WaitSampler {
  private clocks = new Map<number, TrainerClock>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly files: Files) {
    this.scheduleGlimpse();
  }

  collect(values: Values, trainers: Trainer[], nowMs: number): void {
    const earlier = this.clocks;
    this.clocks = new Map();
    const ranks = trainers.slice(0, MAX_TRAINERS).flatMap((trainer) => {
      const { pid } = trainer.process;
      const clock = earlier.get(pid) ?? new TrainerClock(this.files, pid);
      this.clocks.set(pid, clock);
      const shares = clock.settle(trainer, nowMs);
      return shares ? { shares, stall: clock.stall } : [];
    });
    // Ranks move in step, so the most stalled one sets the pace.
    const [slowest] = ranks.sort((a, b) => b.stall - a.stall);
    for (const [use, share] of Object.entries(slowest?.shares ?? {})) {
      values[`job.time.${use as TimeUse}`] = share === null ? null : Math.max(0, share * 100);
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
