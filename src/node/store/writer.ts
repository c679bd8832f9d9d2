import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { Update } from '../../shared/api';
import { formatDuration } from '../../shared/format';
import { Backlog } from './backlog';
import { createAt, createInDataFolder } from './create';
import { describeFault } from './faults';
import { cannotCreate, checkRecordingPath, recordingsFolder } from './paths';
import type { Destination, WriteReply, WriteRequest } from './protocol';

/** From the start of a sample to its being sent, which leaves the disk time within the promised 5 s. */
const SAVE_WITHIN_MS = 4200;
const CLOSE_WITHIN_MS = 5000;
/** Keeps each retry cheap while the disk is full. */
const MAX_BATCH = 64;

export interface RecordingFile {
  /** Absent where the data folder could take no file; `close` then says why. */
  path?: string;
  /** Never waits and never throws. */
  accept(update: Update): void;
  /** `fault` says, as a sentence, what could not be saved. */
  close(): Promise<{ fault: string | null }>;
}

/**
 * Feeds the writer, one batch at a time. That is a process and not a thread, because a thread that
 * waits for a dead disk keeps its whole process from ending.
 */
class Feed implements RecordingFile {
  readonly path: string;
  private readonly backlog = new Backlog();
  private writer: ChildProcess | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The last entry of the batch that awaits its reply. */
  private sentUpTo: number | null = null;
  private fault: string | null = null;
  private sampled = false;
  private closing: Promise<{ fault: string | null }> | undefined;
  private onLastReply: ((fault: string | null) => void) | undefined;

  constructor(
    private readonly destination: Destination,
    private readonly onFault?: (why: string) => void,
  ) {
    this.path = destination.path;
  }

  accept(update: Update): void {
    if (this.closing) return;
    this.backlog.add(update);
    const { frame } = update;
    if (frame && !this.sampled) {
      this.sampled = true;
      this.send();
    } else if (this.backlog.length > 0) this.sendIn(SAVE_WITHIN_MS - (frame?.elapsedMs ?? 1000));
  }

  close(): Promise<{ fault: string | null }> {
    return (this.closing ??= this.sendTheRest());
  }

  private sendIn(delayMs: number): void {
    this.timer ??= setTimeout(() => this.send(), Math.max(0, delayMs)).unref();
  }

  private send(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.backlog.length === 0) return;
    if (this.sentUpTo !== null) return this.sendIn(SAVE_WITHIN_MS / 8);
    const entries = this.backlog.oldest(MAX_BATCH);
    this.sentUpTo = entries.at(-1)?.number ?? 0;
    this.request({ ...this.destination, entries, last: false });
  }

  private request(request: WriteRequest): void {
    try {
      (this.writer ??= this.launch()).send(request);
    } catch (error) {
      // Forking throws when memory is short, which is just when a recording matters.
      this.hear({ last: request.last, fault: describeFault(error) });
    }
  }

  private launch(): ChildProcess {
    // In a session of its own, so that Ctrl-C or a hang-up does not cut the last write short.
    const writer = fork(join(__dirname, 'store-writer.cjs'), {
      detached: true,
      execArgv: ['--single-threaded', '--max-semi-space-size=1'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    writer.on('message', (reply) => this.hear(reply as WriteReply));
    writer.on('close', () => {
      this.writer = undefined;
      this.hear({ last: !!this.closing, fault: 'the process that writes it was ended' });
    });
    // A failed spawn or send is followed by `close`.
    writer.on('error', () => {});
    writer.unref();
    writer.channel?.unref();
    return writer;
  }

  private hear({ last, fault }: WriteReply): void {
    if (last) return this.onLastReply?.(fault);
    if (fault && !this.fault) this.onFault?.(fault);
    this.fault = fault;
    if (!fault) this.backlog.confirm(this.sentUpTo ?? 0);
    this.sentUpTo = null;
    if (this.closing || this.backlog.length === 0) return;
    if (!fault && this.backlog.length >= MAX_BATCH / 8) this.send();
    else this.sendIn(SAVE_WITHIN_MS);
  }

  private async sendTheRest(): Promise<{ fault: string | null }> {
    clearTimeout(this.timer);
    let deadline: NodeJS.Timeout | undefined;
    const late = new Promise<'late'>((resolve) => {
      deadline = setTimeout(() => resolve('late'), CLOSE_WITHIN_MS);
    });
    const attempt = (): Promise<string | null> =>
      new Promise((resolve) => {
        this.onLastReply = resolve;
        this.request({ ...this.destination, entries: this.backlog.oldest(Infinity), last: true });
      });
    let outcome = await Promise.race([attempt(), late]);
    // A scheduler's signal to every process takes the writer too, just as it is needed.
    if (outcome && !this.writer) outcome = await Promise.race([attempt(), late]);
    clearTimeout(deadline);
    if (this.writer?.connected) this.writer.disconnect();
    return { fault: this.explain(outcome) };
  }

  private explain(outcome: string | null): string | null {
    const unsavedMs = this.backlog
      .oldest(Infinity)
      .reduce((sum, { frame }) => sum + (frame?.elapsedMs ?? 0), this.backlog.droppedMs);
    const unsaved = `The last ${formatDuration(unsavedMs)} of the recording`;
    if (outcome === 'late')
      return `${unsaved} may be missing for now: ${this.fault ?? 'the disk does not answer, or another program has the file locked'}. Saving goes on in the background.`;
    if (outcome) return `${unsaved} could not be saved: ${outcome}.`;
    if (this.backlog.droppedMs === 0) return null;
    return `${formatDuration(this.backlog.droppedMs)} of the recording is missing, from a time when the file could not be written.`;
  }
}

/** Starts a recording at `path`, or under a new name in the user's data folder. */
export function createRecordingFile(options: {
  path?: string;
  command?: string[];
  /** Told why, each time that saving starts to fail. It is tried again regardless. */
  onFault?: (why: string) => void;
}): RecordingFile {
  const { path, command, onFault } = options;
  if (path !== undefined) checkRecordingPath(path);
  try {
    const destination = path === undefined ? createInDataFolder(command) : createAt(path, command);
    return new Feed(destination, onFault);
  } catch (error) {
    if (path !== undefined) throw cannotCreate(path, error);
    // Nobody asked for this file, so a full or read-only home must not keep the job from running.
    const fault = `No recording was saved in ${recordingsFolder()}: ${describeFault(error)}. Name another place with --out.`;
    return { accept() {}, close: () => Promise.resolve({ fault }) };
  }
}
