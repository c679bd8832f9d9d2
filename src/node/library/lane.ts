import type { Outcome } from '../../shared/api';
import { formatDuration } from '../../shared/format';
import type { Child } from '../child';
import type { LaunchWorker, TaskInput, TaskName, TaskOutput, TaskRequest } from './protocol';

const DIED = 'The process that reads recordings ended, perhaps for lack of memory. Try again.';
const STOPPED = 'Reading was stopped, as the window has closed.';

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

  constructor(
    private readonly launch: LaunchWorker,
    private readonly idleMs: number,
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
    if (this.busy) return;
    this.worker ??= this.start();
    this.next();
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
      this.timer = setTimeout(() => this.endWorker(), this.idleMs).unref();
      return;
    }
    const late = `No answer came in ${formatDuration(turn.deadlineMs)}. Check the disk that holds the file, and try again.`;
    this.timer = setTimeout(() => this.abandon(late), turn.deadlineMs);
    try {
      (this.worker ??= this.start()).send(turn.request);
    } catch {
      // Forking throws when memory is short.
      this.abandon(DIED);
    }
  }

  private start(): Child<TaskRequest> {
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
