import type { Trainer } from '../../../core/job/members';
import { isAtWork, type Helper, type ThreadActivity } from '../../../core/job/time-ledger';
import { words } from '../../../core/linux/fields';
import {
  parseProcessStat,
  parseSchedStat,
  parseState,
  type Schedule,
} from '../../../core/linux/process';
import { classifyThread } from '../../../core/linux/wait-channel';
import { ratio, rise } from '../../../core/rates';
import { ABOUT_A_SECOND_MS } from '../../../shared/frame';
import type { Files } from '../files';
import { lastPidOf } from '../last-pid';

/** A thread that has done nothing for this many surveys is not what the trainer is waiting for. */
const QUIET_SURVEYS = 5;
const MAX = {
  workers: 64,
  surveyed: 128,
  glimpsed: 16,
  atWork: 2,
  threadsToRelistBetweenFrames: 256,
};

interface Thread {
  directory: string;
  inTrainer: boolean;
  cpuSeconds: number;
  quietSurveys: number;
  schedule?: Schedule | null;
}

export function glimpseThread(files: Files, directory: string): ThreadActivity | null {
  const state = parseState(files.poll(`${directory}/stat`));
  if (!state || state === 'running') return state ?? null;
  return classifyThread(state, files.poll(`${directory}/wchan`) ?? '0');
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
  private nextToSurvey = 0;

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
    const threads = [...this.threads.values()];
    if (this.nextToSurvey >= threads.length) this.nextToSurvey = 0;
    for (const thread of threads.slice(this.nextToSurvey, this.nextToSurvey + MAX.surveyed)) {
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
    this.nextToSurvey += MAX.surveyed;
    this.queuedShare = ratio(queued, running + queued) ?? 0;
    this.findAwake();
  }

  glimpse = (): Helper[] => {
    const helpers = this.lookAtAwake();
    // Pools and workers that live for one batch come and go between surveys.
    const worthRelisting =
      helpers.length === 0 && this.threads.size <= MAX.threadsToRelistBetweenFrames;
    return worthRelisting && this.relist() ? this.lookAtAwake() : helpers;
  };

  /** Only the mix of those at work matters, so it stops at a fair sample of them. */
  private lookAtAwake(): Helper[] {
    const atWork: Helper[] = [];
    const first = Math.floor(Math.random() * this.awake.length);
    for (
      let seen = 0;
      seen < Math.min(this.awake.length, MAX.glimpsed) && atWork.length < MAX.atWork;
      seen++
    ) {
      const { directory, inTrainer } = this.awake[(first + seen) % this.awake.length] as Thread;
      const activity = glimpseThread(this.files, directory);
      if (activity && isAtWork({ inTrainer, activity })) atWork.push({ inTrainer, activity });
    }
    return atWork;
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
