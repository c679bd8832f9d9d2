import { GlimpsePace } from '../../../core/job/glimpse-pace';
import type { Trainer } from '../../../core/job/members';
import { PaceSetter, waitForRank } from '../../../core/job/ranks';
import type { Traffic } from '../../../core/job/storage-direction';
import type { TimeShares, TimeUse } from '../../../core/job/time-ledger';
import type { Mount } from '../../../core/linux/mountinfo';
import { percent, sumKnown } from '../../../core/rates';
import type { Draft } from '../../source';
import type { Host } from '../host';
import { TrainerClock } from './trainer-clock';

const MAX_TRAINERS = 16;

/** A desktop and LXC mount these for their own use, and no data set lives on them. */
const isFuse = ({ fileSystem }: Mount): boolean =>
  /^fuse(?!ctl|\.(?:portal|gvfs|lxcfs))/.test(fileSystem);

function trafficOf({ values, machine }: Draft, served: boolean): Traffic {
  const borrowed = values['job.read'] == null;
  const rate = (way: 'read' | 'write'): number | null | undefined =>
    borrowed
      ? sumKnown([
          values[`disk.${way}`],
          ...machine.mounts.map(({ id }) => values[`mount.${id}.${way}`]),
        ])
      : values[`job.${way}`];
  return { read: rate('read') ?? 0, write: rate('write') ?? 0, borrowed, served };
}

/** Measures where the job's time goes, by glimpsing its threads between frames. */
export class WaitSampler {
  private clocks = new Map<number, TrainerClock>();
  private readonly paceSetter = new PaceSetter();
  private readonly pace = new GlimpsePace();
  private collectedAtMs = -Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly host: Host) {
    this.scheduleGlimpse();
  }

  collect(draft: Draft, trainers: Trainer[]): void {
    const { values, machine, nowMs } = draft;
    const earlier = this.clocks;
    const traffic = trafficOf(
      draft,
      machine.mounts.length > 0 || this.host.mounts(nowMs).some(isFuse),
    );
    const onGpu = machine.gpus.some(({ id }) => values[`job.gpu.${id}.processes`]);
    const ranks = new Map<number, TimeShares>();
    this.clocks = new Map();
    for (const trainer of trainers.slice(0, MAX_TRAINERS)) {
      const { pid } = trainer.process;
      const clock = earlier.get(pid) ?? new TrainerClock(this.host.files, trainer);
      this.clocks.set(pid, clock);
      clock.settle(trainer, traffic, onGpu, nowMs);
      if (clock.shares) ranks.set(pid, clock.shares);
    }
    const seconds = (nowMs - this.collectedAtMs) / 1000;
    const slowestPid = this.paceSetter.choose(ranks, onGpu, seconds);
    this.collectedAtMs = nowMs;

    const clocks = [...this.clocks.values()];
    const slowest = this.clocks.get(slowestPid ?? -1) ?? clocks[0];
    this.pace.advance(slowest?.shares ?? null, seconds);
    Object.assign(values, slowest?.describe(nowMs));
    values['job.ranks'] = trainers.length;
    values['job.cpuQueued'] = sumKnown(clocks.map(({ threadsQueued }) => threadsQueued));
    if (!slowest?.shares) return;
    for (const [use, share] of Object.entries(slowest.shares))
      values[`job.time.${use as TimeUse}`] = share === null ? null : Math.max(0, share * 100);
    const others = [...ranks.values()].filter((shares) => shares !== slowest.shares);
    if (others.length > 0) values['job.rankWait'] = percent(waitForRank(slowest.shares, others), 1);
  }

  close(): void {
    clearTimeout(this.timer);
  }

  /** Jittered, so that it cannot lock onto the training step. */
  private scheduleGlimpse(): void {
    const delayMs = Math.round(this.pace.periodMs * (0.5 + Math.random()));
    this.timer = setTimeout(() => {
      for (const clock of this.clocks.values()) clock.glimpse();
      this.scheduleGlimpse();
    }, delayMs);
  }
}
