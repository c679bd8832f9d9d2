import {
  computeThreadsAmong,
  queuedShareOf,
  takeCensus,
  workersReadyFor,
} from '../../../core/job/census';
import type { Trainer } from '../../../core/job/members';
import { StorageDirection, type Traffic } from '../../../core/job/storage-direction';
import {
  TimeLedger,
  type Scheduled,
  type Surroundings,
  type TimeShares,
} from '../../../core/job/time-ledger';
import { parseSchedStat, type Schedule } from '../../../core/linux/process';
import { Counters, perSecond } from '../../../core/rates';
import { ABOUT_A_SECOND_MS } from '../../../shared/frame';
import type { Values } from '../../../shared/metrics';
import type { Files } from '../files';
import { NetworkSockets } from './sockets';
import { glimpseThread, isAsleep } from './thread';
import { HelperThreads } from './threads';
import { TrainerStatus } from './trainer-status';
import { WorkerProcesses } from './workers';

const MAX_WORKERS = 64;
/** A thread that has not run for this long is idle, though it polls a socket: a notebook's, say. */
const IDLE = { running: 0.002, afterMs: 5000 };
/** Roles matter only to a trainer that waits, and change rarely. */
const ROLES_REVIEWED_MS = { whileWaiting: ABOUT_A_SECOND_MS, otherwise: 10_000 };

/** Where one training process's time goes, and who works for it. */
export class TrainerClock {
  shares: TimeShares | null = null;
  /** The mean number of its threads, and its workers', that were ready but had no core. */
  threadsQueued: number | null = null;
  private readonly directory: string;
  private readonly ledger = new TimeLedger();
  private readonly direction = new StorageDirection();
  private readonly schedule = new Counters<Schedule | null>();
  private readonly helpers: HelperThreads;
  private readonly workers: WorkerProcesses;
  private readonly status: TrainerStatus;
  /** Asked only during such a wait, so that an answer from between two requests never stands in. */
  private readonly connections: NetworkSockets;
  private readonly surroundings: Surroundings;
  private scheduled: Scheduled | null = null;
  private startsPerSecond: number | null = null;
  private knownWorkers: number[] = [];
  private sawWait = true;
  private idle = false;
  private wasAsleep = false;
  private at = { survey: -Infinity, review: -Infinity, work: -Infinity };

  constructor(
    private readonly files: Files,
    private trainer: Trainer,
  ) {
    const { pid, name, startTime } = trainer.process.reading;
    this.directory = `/proc/${pid}/task/${pid}`;
    this.status = new TrainerStatus(files, pid, startTime);
    this.connections = new NetworkSockets(files, pid);
    this.workers = new WorkerProcesses(files, pid, name);
    this.helpers = new HelperThreads(files, pid, () => [
      ...this.knownWorkers,
      ...this.workers.pids,
    ]);
    this.surroundings = {
      atWork: (...roles) => this.helpers.atWork(roles),
      pollsNetwork: (who) =>
        !this.idle &&
        (who === 'self' || this.helpers.anyOwnThreadPolls) &&
        this.helpers.trainerHoldsSockets,
    };
  }

  glimpse(): void {
    const activity = glimpseThread(this.files, this.directory, this.wasAsleep);
    this.wasAsleep = isAsleep(activity);
    if (!activity) return;
    this.sawWait ||= activity === 'awaitingThread' || activity === 'sleep';
    const ofRestart = this.workers.glimpse(activity !== 'running');
    // A terminal is read in the same kernel function as a socket.
    const atPrompt =
      activity === 'network' && !this.connections.areHeldBy(this.trainer.process.pid);
    this.ledger.glimpse(atPrompt ? 'sleep' : activity, this.surroundings);
    this.ledger.recountAsRestart(ofRestart);
  }

  settle(trainer: Trainer, traffic: Traffic, onGpu: boolean, nowMs: number): void {
    this.trainer = trainer;
    const change = this.schedule.advance(
      parseSchedStat(this.files.poll(`${this.directory}/schedstat`)),
      nowMs,
    );
    const running = perSecond(change, (now) => now?.runningSeconds);
    const queued = perSecond(change, (now) => now?.queuedSeconds);
    this.scheduled = running === null || queued === null ? null : { running, queued };
    if ((running ?? 1) >= IDLE.running) this.at.work = nowMs;
    this.idle = nowMs - this.at.work > IDLE.afterMs;
    const starts = this.workers.settle(trainer);
    if (nowMs - this.at.survey >= ABOUT_A_SECOND_MS) this.survey(onGpu, nowMs);
    if (change.seconds === 0) return;

    const { awake } = this.helpers;
    this.startsPerSecond = starts / change.seconds;
    this.threadsQueued =
      queued === null ? null : awake.reduce((sum, it) => sum + it.queued, queued);
    this.shares = this.ledger.settle(this.scheduled, {
      writing: this.direction.advance(traffic, this.ledger.sawWriteWait, change.seconds),
      threadsQueued: queuedShareOf(computeThreadsAmong(awake)) ?? 0,
      // CPU time comes in ticks of 10 ms, too coarse for a short interval.
      workersReady:
        change.seconds * 1000 >= ABOUT_A_SECOND_MS ? workersReadyFor(trainer, awake) : null,
    });
  }

  /** Asked only of the trainer that stands for the job. */
  describe(nowMs: number): Values {
    return {
      ...takeCensus(this.trainer, this.scheduled, this.helpers.awake),
      ...this.status.read(nowMs),
      'job.workerStarts': this.startsPerSecond,
    };
  }

  private survey(onGpu: boolean, nowMs: number): void {
    const { workers } = this.trainer;
    const busiest =
      workers.length > MAX_WORKERS ? workers.toSorted((a, b) => b.activity - a.activity) : workers;
    this.knownWorkers = busiest.slice(0, MAX_WORKERS).map(({ pid }) => pid);
    this.at.survey = nowMs;
    this.helpers.survey(nowMs);

    if (nowMs - this.at.review < ROLES_REVIEWED_MS[this.sawWait ? 'whileWaiting' : 'otherwise'])
      return;
    const ready = this.scheduled ? this.scheduled.running + this.scheduled.queued : 1;
    this.helpers.reviewRoles(ready, onGpu, nowMs);
    this.at.review = nowMs;
    this.sawWait = false;
  }
}
