import type { Trainer } from '../../../core/job/members';
import { isAtWork, type Helper, type ThreadActivity } from '../../../core/job/time-ledger';
import { words } from '../../../core/linux/fields';
import { parseProcessStat, parseSchedStat, type Schedule } from '../../../core/linux/process';
import { classifyThread } from '../../../core/linux/wait-channel';
import { ratio, rise } from '../../../core/rates';
import { ABOUT_A_SECOND_MS } from '../../../shared/frame';
import type { Files } from '../files';
import { lastPidOf } from '../last-pid';

/** A thread that has done nothing for this many surveys is not what the trainer is waiting for. */
const QUIET_SURVEYS = 5;
const MAX = { workers: 64, surveyed: 128, glimpsed: 12, threadsToRelistBetweenFrames: 256 };

interface Thread {
  directory: string;
  inTrainer: boolean;
  cpuSeconds: number;
  quietSurveys: number;
  schedule?: Schedule | null;
}

export function glimpseThread(files: Files, directory: string): ThreadActivity | null {
  const state = parseProcessStat(files.poll(`${directory}/stat`))?.state;
  if (!state || state === 'running') return state ?? null;
  return classifyThread(state, files.poll(`${directory}/wchan`) ?? '0');
}

/** The next `count` items, going round the list from call to call. */
function inTurn(): <Item>(items: Item[], count: number) => Item[] {
  let next = 0;
  return (items, count) => {
    if (items.length <= count) return items;
    next = (next + count) % items.length;
    return [...items.slice(next, next + count), ...items.slice(0, count)].slice(0, count);
  };
}

/** The threads that a trainer may be waiting for. The cost is bounded, however many there are. */
export class HelperThreads {
  /** Of the time that the trainer's other threads were ready, the share without a core. */
  queuedShare = 0;
  private threads = new Map<string, Thread>();
  private awake: Thread[] = [];
  private workerPids: number[] = [];
  private listedAt = '';
  private surveyedAtMs = -Infinity;
  private readonly nextToSurvey = inTurn();
  private readonly nextToGlimpse = inTurn();

  constructor(
    private readonly files: Files,
    private readonly trainerPid: number,
  ) {}

  /** Finds out which threads are worth a glimpse. */
  survey({ workers }: Trainer, nowMs: number): void {
    if (nowMs - this.surveyedAtMs < ABOUT_A_SECOND_MS) return;
    this.surveyedAtMs = nowMs;
    const busiest =
      workers.length > MAX.workers ? workers.toSorted((a, b) => b.activity - a.activity) : workers;
    this.workerPids = busiest.slice(0, MAX.workers).map(({ pid }) => pid);
    this.relist();

    let [running, queued] = [0, 0];
    for (const thread of this.nextToSurvey([...this.threads.values()], MAX.surveyed)) {
      const stat = parseProcessStat(this.files.poll(`${thread.directory}/stat`));
      const stirred =
        stat &&
        (['running', 'blocked'].includes(stat.state) || stat.cpuSeconds !== thread.cpuSeconds);
      thread.quietSurveys = stirred ? 0 : thread.quietSurveys + 1;
      thread.cpuSeconds = stat?.cpuSeconds ?? 0;
      if (!stirred || !thread.inTrainer) continue;
      const [before, after] = [
        thread.schedule,
        parseSchedStat(this.files.poll(`${thread.directory}/schedstat`)),
      ];
      thread.schedule = after;
      running += rise(before?.runningSeconds, after?.runningSeconds) ?? 0;
      queued += rise(before?.queuedSeconds, after?.queuedSeconds) ?? 0;
    }
    this.queuedShare = ratio(queued, running + queued) ?? 0;
    this.findAwake();
  }

  glimpse = (): Helper[] => {
    const helpers = this.lookAtAwake();
    // Pools and workers that live for one batch come and go between surveys.
    const worthRelisting =
      !helpers.some(isAtWork) && this.threads.size <= MAX.threadsToRelistBetweenFrames;
    return worthRelisting && this.relist() ? this.lookAtAwake() : helpers;
  };

  private lookAtAwake(): Helper[] {
    return this.nextToGlimpse(this.awake, MAX.glimpsed).flatMap(({ directory, inTrainer }) => {
      const activity = glimpseThread(this.files, directory);
      return activity ? { inTrainer, activity } : [];
    });
  }

  private findAwake(): void {
    this.awake = [...this.threads.values()].filter(
      ({ quietSurveys }) => quietSurveys < QUIET_SURVEYS,
    );
  }

  /** Returns whether it found a new thread. */
  private relist(): boolean {
    const { files, trainerPid, threads: earlier } = this;
    const state = `${lastPidOf(files)} ${this.workerPids.length}`;
    if (state === this.listedAt) return false;
    this.listedAt = state;
    const children = words(files.poll(`/proc/${trainerPid}/task/${trainerPid}/children`) ?? '');
    const pids = new Set([
      trainerPid,
      ...this.workerPids,
      ...children.slice(-MAX.workers).map(Number).filter(Boolean),
    ]);
    this.threads = new Map();
    let found = false;
    for (const pid of pids) {
      for (const tid of files.list(`/proc/${pid}/task`)) {
        if (Number(tid) === trainerPid) continue;
        const directory = `/proc/${pid}/task/${tid}`;
        found ||= !earlier.has(directory);
        // A new one is awake until its first survey says otherwise.
        const newcomer = {
          directory,
          inTrainer: pid === trainerPid,
          cpuSeconds: 0,
          quietSurveys: QUIET_SURVEYS - 1,
        };
        this.threads.set(directory, earlier.get(directory) ?? newcomer);
      }
    }
    this.findAwake();
    return found;
  }
}
