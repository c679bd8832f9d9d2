import type { Update } from '../../shared/api';
import { formatDuration } from '../../shared/format';
import type { Child, LaunchChild } from '../child';
import { Backlog } from './backlog';
import { describeFault } from './faults';
import type { WriteReply, WriteRequest } from './protocol';

/** From the start of a sample to its being sent, which leaves a busy disk, or one retry, time within the promised 5 s. */
const SAVE_WITHIN_MS = 2200;
const ANSWER_WITHIN_MS = 5000;
/** Keeps each retry cheap while the disk is full. */
const MAX_BATCH = 64;
const NO_ANSWER = 'the disk does not answer, or another program has the file locked';

export interface RecordingFile {
  /** Absent where the data folder could take no file; `close` then says why. */
  path?: string;
  /** Never waits and never throws. */
  accept(update: Update): void;
  /** `fault` says, as a sentence, what could not be saved. */
  close(): Promise<{ fault: string | null }>;
}

interface Writer extends Child<WriteRequest> {
  /** Lets it finish by itself, and this process end without it. */
  release?(): void;
}

export type LaunchWriter = (...events: Parameters<LaunchChild<WriteRequest, WriteReply>>) => Writer;

export interface FeedOptions {
  launchWriter: LaunchWriter;
  /** Asked once for each batch. */
  destination(): WriteRequest['destination'];
  /** Sends the first sample without waiting for more. */
  eager: boolean;
  /** Told why each time that saving starts to fail, and null when it works again. */
  onFault(why: string | null): void;
  onReply?(reply: WriteReply): void;
}

function orLate<Value>(promise: Promise<Value>): Promise<Value | 'late'> {
  let deadline: NodeJS.Timeout | undefined;
  const late = new Promise<'late'>((resolve) => {
    deadline = setTimeout(() => resolve('late'), ANSWER_WITHIN_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(deadline));
}

/**
 * Feeds the writer, one batch at a time. Under `record` and `run` that is a process, because a thread
 * that waits for a dead disk keeps its whole process from ending.
 */
export class Feed {
  private readonly backlog = new Backlog();
  private writer: Writer | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The batch that awaits its reply: its last entry, and the flushes that it ends. */
  private sent: { upTo: number; atMs: number; flushes: (() => void)[] } | null = null;
  private flushes: (() => void)[] = [];
  private fault: string | null = null;
  private sampled = false;
  private closing: Promise<{ fault: string | null }> | undefined;
  private onLastReply: ((fault: string | null) => void) | undefined;

  constructor(private readonly options: FeedOptions) {}

  accept(update: Update): void {
    if (this.closing) return;
    this.backlog.add(update);
    const { frame } = update;
    if (frame && !this.sampled && this.options.eager) {
      this.sampled = true;
      this.send();
    } else if (this.backlog.length > 0) this.sendIn(SAVE_WITHIN_MS - (frame?.elapsedMs ?? 1000));
  }

  /** Forgets the entries that wait. */
  discard(): void {
    this.backlog.confirm(Infinity);
  }

  /** Has the writer store what waits, even if that is nothing. Gives why it could not, or null. */
  async flush(): Promise<string | null> {
    if (this.closing) return 'it has been closed';
    const answered = new Promise<void>((resolve) => this.flushes.push(resolve));
    this.send(true);
    return (await orLate(answered)) === 'late' ? NO_ANSWER : this.fault;
  }

  close(): Promise<{ fault: string | null }> {
    return (this.closing ??= this.sendTheRest());
  }

  private sendIn(delayMs: number): void {
    this.timer ??= setTimeout(() => this.send(), Math.max(0, delayMs)).unref();
  }

  private send(evenIfEmpty = false): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.backlog.length === 0 && !evenIfEmpty) return;
    if (this.sent) {
      if (performance.now() - this.sent.atMs > 2 * ANSWER_WITHIN_MS) this.setFault(NO_ANSWER);
      return this.sendIn(SAVE_WITHIN_MS / 8);
    }
    const entries = this.backlog.oldest(MAX_BATCH);
    const flushes = entries.length === this.backlog.length ? this.flushes.splice(0) : [];
    this.sent = { upTo: entries.at(-1)?.number ?? 0, atMs: performance.now(), flushes };
    this.request({ destination: this.options.destination(), entries, last: false });
  }

  private request(request: WriteRequest): void {
    try {
      this.writer ??= this.options.launchWriter({
        onMessage: (reply) => this.hear(reply),
        onExit: () => {
          this.writer = undefined;
          this.hear({ last: !!this.closing, fault: 'the process that writes it was ended' });
        },
      });
      this.writer.send(request);
    } catch (error) {
      // Forking throws when memory is short, which is just when a recording matters.
      this.hear({ last: request.last, fault: describeFault(error) });
    }
  }

  private setFault(fault: string | null): void {
    if (!fault !== !this.fault) this.options.onFault(fault);
    this.fault = fault;
  }

  private hear(reply: WriteReply): void {
    const { last, fault, more } = reply;
    if (last) return this.onLastReply?.(fault);
    this.setFault(fault);
    this.options.onReply?.(reply);
    if (!fault) this.backlog.confirm(this.sent?.upTo ?? 0);
    const ended = [...(this.sent?.flushes ?? []), ...(fault ? this.flushes.splice(0) : [])];
    this.sent = null;
    for (const resolve of ended) resolve();
    if (this.closing) return;
    const hurries = more || this.flushes.length > 0 || this.backlog.length >= MAX_BATCH / 8;
    if (!fault && hurries) this.send(true);
    else if (this.backlog.length > 0) this.sendIn(SAVE_WITHIN_MS);
  }

  private async sendTheRest(): Promise<{ fault: string | null }> {
    clearTimeout(this.timer);
    const attempt = (): Promise<string | null> =>
      new Promise((resolve) => {
        this.onLastReply = resolve;
        const destination = this.options.destination();
        this.request({ destination, entries: this.backlog.oldest(Infinity), last: true });
      });
    // A scheduler's signal to every process takes the writer too, just as it is needed.
    const outcome = await orLate(
      attempt().then((fault) => (fault && !this.writer ? attempt() : fault)),
    );
    if (outcome === 'late') this.writer?.release?.();
    else this.writer?.kill();
    return { fault: this.explain(outcome) };
  }

  private explain(outcome: string | null): string | null {
    const unsavedMs = this.backlog
      .oldest(Infinity)
      .reduce((sum, { frame }) => sum + (frame?.elapsedMs ?? 0), this.backlog.droppedMs);
    const unsaved = `The last ${formatDuration(unsavedMs)} of the recording`;
    if (outcome === 'late')
      return `${unsaved} may be missing for now: ${this.fault ?? NO_ANSWER}. Saving goes on in the background.`;
    if (outcome) return `${unsaved} could not be saved: ${outcome}.`;
    if (this.backlog.droppedMs === 0) return null;
    return `${formatDuration(this.backlog.droppedMs)} of the recording is missing, from a time when the file could not be written.`;
  }
}
