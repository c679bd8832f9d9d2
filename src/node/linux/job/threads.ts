import type { Helper, ThreadActivity } from '../../../core/job/time-ledger';
import type { Trainer } from '../../../core/job/members';
import { parseProcessStat, type ProcessStat } from '../../../core/linux/process';
import { classifyThread } from '../../../core/linux/wait-channel';
import type { Files } from '../files';

const SURVEY_PERIOD_MS = 900;
const RELIST_PERIOD_MS = 10_000;
/** A thread that has done nothing for this long is not what the trainer is waiting for. */
const AWAKE_MS = 10_000;
const MAX_SURVEYED = 128;
const MAX_GLIMPSED = 12;

interface Thread {
  directory: string;
  inTrainer: boolean;
  cpuSeconds: number;
  awakeAtMs: number;
}

export function glimpseThread(files: Files, directory: string): ThreadActivity | null {
  const waitChannel = files.poll(`${directory}/wchan`) ?? '0';
  const stat = parseProcessStat(files.poll(`${directory}/stat`));
  return stat && classifyThread(stat.state, waitChannel);
}

/** The next `count` items, going round the list from call to call. */
function inTurn(): <Item>(items: Item[], count: number) => Item[] {
  let next = 0;
  return (items, count) => {
    if (items.length <= count) return items;
    next = (next + count) % items.length;
    return Array.from(
      { length: count },
      (_, offset) => items[(next + offset) % items.length] as (typeof items)[0],
    );
  };
}

/** The threads that a trainer may be waiting for. The cost is bounded, however many there are. */
export class HelperThreads {
  private byProcess = new Map<
    number,
    { count: number | null; listedAtMs: number; threads: Thread[] }
  >();
  private awake: Thread[] = [];
  private surveyedAtMs = -Infinity;
  private readonly nextToSurvey = inTurn();
  private readonly nextToGlimpse = inTurn();

  constructor(private readonly files: Files) {}

  /** Finds out which threads are worth a glimpse. */
  survey({ process: trainer, workers }: Trainer, nowMs: number): void {
    if (nowMs - this.surveyedAtMs < SURVEY_PERIOD_MS) return;
    this.surveyedAtMs = nowMs;
    const earlier = this.byProcess;
    this.byProcess = new Map();
    for (const { pid, reading } of [trainer, ...workers]) {
      let listing = earlier.get(pid);
      if (listing?.count !== reading.threads || nowMs - listing.listedAtMs >= RELIST_PERIOD_MS) {
        listing = {
          count: reading.threads,
          listedAtMs: nowMs,
          threads: this.list(pid, pid === trainer.pid, listing?.threads),
        };
      }
      this.byProcess.set(pid, listing);
    }
    const threads = [...this.byProcess.values()].flatMap((listing) => listing.threads);
    for (const thread of this.nextToSurvey(threads, MAX_SURVEYED)) {
      const stat = parseProcessStat(this.files.poll(`${thread.directory}/stat`));
      if (stat && hasStirred(thread, stat)) thread.awakeAtMs = nowMs;
      thread.cpuSeconds = stat?.cpuSeconds ?? 0;
    }
    const roundMs = (threads.length / MAX_SURVEYED) * SURVEY_PERIOD_MS;
    this.awake = threads.filter(({ awakeAtMs }) => nowMs - awakeAtMs < AWAKE_MS + roundMs);
  }

  glimpse = (): Helper[] =>
    this.nextToGlimpse(this.awake, MAX_GLIMPSED).flatMap(({ directory, inTrainer }) => {
      const activity = glimpseThread(this.files, directory);
      return activity ? { inTrainer, activity } : [];
    });

  private list(pid: number, inTrainer: boolean, known: Thread[] = []): Thread[] {
    const byDirectory = new Map(known.map((thread) => [thread.directory, thread]));
    return this.files
      .list(`/proc/${pid}/task`)
      .filter((tid) => !inTrainer || Number(tid) !== pid)
      .map((tid) => `/proc/${pid}/task/${tid}`)
      .map(
        (directory) =>
          byDirectory.get(directory) ?? {
            directory,
            inTrainer,
            cpuSeconds: 0,
            awakeAtMs: -Infinity,
          },
      );
  }
}

function hasStirred(thread: Thread, { state, cpuSeconds }: ProcessStat): boolean {
  return state === 'running' || state === 'blocked' || cpuSeconds !== thread.cpuSeconds;
}
