import type { Outcome } from '../../shared/api';
import { formatDuration } from '../../shared/format';
import type { Child } from '../child';
import type { LaunchWorker, TaskInput, TaskName, TaskOutput, TaskRequest } from './protocol';

const DIED = 'The process that reads recordings ended, perhaps for lack of memory. Try again.';
const STOPPED = 'Reading was stopped, as the window has closed.';

/** A task that does next to no work for this long is waiting for a disk that has stopped. */
export const STUCK_MS = 60_000;
const LEAST_WORK_SECONDS = 0.1;
/** Tasks this soon after the first belong to the same glance. */
const GLANCE_MS = 3000;

const noAnswerIn = (ms: number): string =>
  `No answer came in ${formatDuration(ms)}. Check the disk that holds the file, and try again.`;

interface Turn {
  request: TaskRequest;
  deadlineMs: number;
  settle(outcome: Outcome<unknown>): void;
}

/**
 * A worker process that starts on demand and ends when idle. It gets one task at a time, so a hang
 * or a crash fails only the task that caused it, and the next gets a new process.
 */
export class Lane {
  private worker: Child<TaskRequest> | undefined;
  /** The first is under way. */
  private readonly turns: Turn[] = [];
  /** The deadline of the task, or else of idleness. */
  private timer: NodeJS.Timeout | undefined;
  private startedAt = 0;
  /** Asked for more than a glance, since the process started. */
  private inUse = false;

  constructor(
    private readonly launch: LaunchWorker,
    private readonly idleMs: number,
    private readonly idleAfterGlanceMs = idleMs,
  ) {}

  get busy(): boolean {
    return this.turns.length > 0;
  }

  run<Name extends TaskName>(
    deadlineMs: number,
    name: Name,
    ...input: TaskInput<Name>
  ): Promise<TaskOutput<Name>> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome<unknown>): void =>
        outcome.ok ? resolve(outcome.value as TaskOutput<Name>) : reject(new Error(outcome.reason));
      if (this.turns.push({ request: { name, input }, deadlineMs, settle }) === 1) this.next();
    });
  }

  /** Starts the process ahead of its first task. */
  warm(): void {
    this.worker ??= this.start();
    this.inUse = true;
    if (!this.busy) this.next();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.endWorker();
    for (const turn of this.turns.splice(0)) turn.settle({ ok: false, reason: STOPPED });
  }

  private next(): void {
    clearTimeout(this.timer);
    const [turn] = this.turns;
    if (!turn) {
      const idleMs = this.inUse ? this.idleMs : this.idleAfterGlanceMs;
      this.timer = setTimeout(() => this.endWorker(), idleMs).unref();
      return;
    }
    try {
      this.worker ??= this.start();
      this.inUse ||= performance.now() - this.startedAt > GLANCE_MS;
      this.watch(turn.deadlineMs, 0);
      this.worker.send(turn.request);
    } catch {
      // Forking throws when memory is short.
      this.abandon(DIED);
    }
  }

  /** Gives up at the deadline, or once the process has stopped working. */
  private watch(deadlineMs: number, waitedMs: number, cpuBefore = NaN): void {
    const stepMs = Math.min(STUCK_MS, deadlineMs - waitedMs);
    this.timer = setTimeout(() => {
      const [totalMs, cpu = NaN] = [waitedMs + stepMs, this.worker?.cpuSeconds?.()];
      if (totalMs >= deadlineMs || cpu - cpuBefore < LEAST_WORK_SECONDS)
        this.abandon(noAnswerIn(totalMs));
      else this.watch(deadlineMs, totalMs, cpu);
    }, stepMs);
  }

  private start(): Child<TaskRequest> {
    this.startedAt = performance.now();
    this.inUse = false;
    const worker = this.launch({
      onMessage: (outcome) => worker === this.worker && this.finish(outcome),
      onExit: () => worker === this.worker && this.abandon(DIED),
    });
    return worker;
  }

  private finish(outcome: Outcome<unknown>): void {
    this.turns.shift()?.settle(outcome);
    this.next();
  }

  private abandon(reason: string): void {
    this.endWorker();
    this.finish({ ok: false, reason });
  }

  private endWorker(): void {
    const { worker } = this;
    this.worker = undefined;
    worker?.kill();
  }
}
