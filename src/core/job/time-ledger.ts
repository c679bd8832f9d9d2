import type { MetricPattern } from '../../shared/metrics';

type UseOf<Id> = Id extends `job.time.${infer Use}` ? Use : never;
export type TimeUse = UseOf<MetricPattern>;

/** `storage` is a read or a write: the job's byte counters tell which. */
type Outcome = Exclude<TimeUse, 'queued' | 'diskRead'> | 'storage';
export type ThreadActivity = Exclude<Outcome, 'workers'> | 'awaitingThread' | 'awaitingProcess';

export interface Helper {
  /** A thread of the training process itself, and not of a worker process. */
  inTrainer: boolean;
  activity: ThreadActivity;
}

/** Shares of wall time that the scheduler counted exactly. */
export interface Scheduled {
  running: number;
  queued: number;
}

const AT_WORK = new Set<ThreadActivity>(['running', 'storage', 'diskWrite', 'memory', 'network']);

/**
 * Accounts for the wall time of a training thread. Running and queued time come from counters,
 * and the remainder is divided as the glimpses of it were.
 */
export class TimeLedger {
  private waits = new Map<Outcome, number>();
  private earlierWaits = new Map<Outcome, number>([['sleep', 1]]);
  private glimpses = 0;
  private runningGlimpses = 0;

  /** If the thread waits for others, the wait is put down to what they are doing at that moment. */
  glimpse(activity: ThreadActivity, lookAtHelpers: () => Helper[]): void {
    this.glimpses++;
    if (activity === 'running') return void this.runningGlimpses++;
    if (activity !== 'awaitingThread' && activity !== 'awaitingProcess')
      return this.add(activity, 1);

    // A compute pool spins for a while after its work, which is not what a pipe is waited on for.
    const mayBeSpinning = ({ inTrainer, activity: doing }: Helper): boolean =>
      activity === 'awaitingProcess' && inTrainer && doing === 'running';
    const awaited = lookAtHelpers().filter(
      (helper) => AT_WORK.has(helper.activity) && !mayBeSpinning(helper),
    );
    if (awaited.length === 0) return this.add(activity === 'awaitingThread' ? 'lock' : 'sleep', 1);
    for (const { inTrainer, activity: doing } of awaited) {
      this.add(
        doing === 'running' && !inTrainer ? 'workers' : (doing as Outcome),
        1 / awaited.length,
      );
    }
  }

  /** Closes the interval, as shares that sum to 1. `writeShare` of its storage waits were for writes. */
  settle(scheduled: Scheduled | null, writeShare: number): Record<TimeUse, number | null> | null {
    const { glimpses, runningGlimpses } = this;
    if (this.waits.size > 0)
      [this.earlierWaits, this.waits] = [this.waits, new Map<Outcome, number>()];
    this.glimpses = this.runningGlimpses = 0;
    if (!scheduled && glimpses === 0) return null;

    const running = Math.min(1, scheduled?.running ?? runningGlimpses / glimpses);
    // The kernel books a spell in the queue only when it ends, so one never seen asleep was queued.
    const neverAsleep =
      glimpses > 0 && runningGlimpses === glimpses && (scheduled?.queued ?? 0) > running;
    const queued = scheduled && Math.min(1 - running, neverAsleep ? 1 : scheduled.queued);
    const remainder = 1 - running - (queued ?? 0);
    const total = [...this.earlierWaits.values()].reduce((sum, weight) => sum + weight);
    const share = (outcome: Outcome): number =>
      (remainder * (this.earlierWaits.get(outcome) ?? 0)) / total;
    return {
      running: running + share('running'),
      queued,
      diskRead: share('storage') * (1 - writeShare),
      diskWrite: share('storage') * writeShare + share('diskWrite'),
      memory: share('memory'),
      network: share('network'),
      workers: share('workers'),
      lock: share('lock'),
      sleep: share('sleep'),
    };
  }

  private add(outcome: Outcome, weight: number): void {
    this.waits.set(outcome, (this.waits.get(outcome) ?? 0) + weight);
  }
}
