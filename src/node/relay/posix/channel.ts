import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { isatty, ReadStream } from 'node:tty';
import { MAX_DRAINED_BYTES, type OutputTap, type StreamName } from '../job';
import { C, check, closeOnExec, isReady, libc } from './libc';
import { PseudoTerminal } from './terminal';
import { trySpawn } from './try-spawn';

const CHUNK_BYTES = 64 * 1024;
/** A pipe that has room at all has room for this much. */
const SHORT_BYTES = 512;
/** For a destination that another program has made non-blocking. */
const RETRY_MS = 5;
/** Nobody reads the destination any more. */
const GONE = new Set(['EPIPE', 'ECONNRESET']);

/** A real pipe: Node's are sockets, which a job cannot open again as /dev/stdout. */
function openPipe(): { readFd: number; writeFd: number } {
  const ends = new Int32Array(2);
  check('pipe', libc.pipe(ends));
  for (const fd of ends) closeOnExec(fd, true);
  return { readFd: ends[0] as number, writeFd: ends[1] as number };
}

/** Carries what the job writes to one destination, a chunk at a time, so a slow reader slows the job. */
export class Channel {
  /** The job's end. We hold it open too, so that only `finish` decides when the output is over. */
  readonly writeFd: number;
  private readonly readFd: number;
  private readonly terminal: PseudoTerminal | undefined;
  private readonly source: Socket;
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  private writing: Promise<void> | undefined;
  private draining = Promise.resolve<unknown>(undefined);
  private drains = 0;
  private lossCode: string | undefined;

  constructor(
    private readonly stream: StreamName,
    private readonly destination: number,
    private readonly tap: OutputTap,
  ) {
    this.terminal = isatty(destination) ? new PseudoTerminal(destination) : undefined;
    ({ readFd: this.readFd, writeFd: this.writeFd } = this.terminal ?? openPipe());
    const callback = (length: number): boolean => {
      this.writing = this.pass(length)?.then(() => this.resume());
      return !this.writing;
    };
    const options = { onread: { buffer: this.buffer, callback } } as SocketConstructorOpts;
    this.source = this.terminal
      ? new ReadStream(this.readFd, options)
      : new Socket({ ...options, fd: this.readFd, writable: false });
    this.source.on('error', () => {});
    this.resume();
  }

  /** Returns whether the job's terminal has changed its size. */
  followSize(): boolean {
    return this.terminal?.followSize() ?? false;
  }

  /** Passes on all that is waiting. Resolves to whether anybody could still write more. */
  drain(): Promise<boolean> {
    this.drains += 1;
    this.source.pause();
    const drained = this.draining.then(async () => {
      await this.writing;
      const open = await this.passWaiting();
      this.drains -= 1;
      this.resume();
      return open;
    });
    this.draining = drained;
    return drained;
  }

  /** For when the job has ended. Resolves to a line on any output that was lost. */
  async finish(): Promise<string[]> {
    // The source must not be read behind our back again.
    this.drains += 1;
    await this.drain();
    fs.closeSync(this.writeFd);
    if (await this.drain()) this.handOver();
    this.close();
    return this.lossCode
      ? [`Some of the job’s ${this.stream} could not be written (${this.lossCode}), and is lost.`]
      : [];
  }

  private close(): void {
    this.terminal?.release();
    this.source.destroy();
  }

  private resume(): void {
    if (this.drains === 0) this.source.resume();
  }

  private async passWaiting(): Promise<boolean> {
    for (let total = 0; total < MAX_DRAINED_BYTES;) {
      if (this.source.destroyed) return false;
      let length: number;
      try {
        length = fs.readSync(this.readFd, this.buffer);
      } catch (error) {
        // A pseudo-terminal says EIO where a pipe would end.
        return (error as NodeJS.ErrnoException).code === 'EAGAIN';
      }
      if (length === 0) return false;
      await this.pass(length);
      total += length;
    }
    return !this.source.destroyed;
  }

  /** The job has left a process behind that can still write. It must neither hold us up nor lose its output. */
  private handOver(): void {
    libc.fcntl(this.readFd, C.F_SETFL, 'int', 0);
    trySpawn(() =>
      spawn('cat', { stdio: [this.readFd, this.destination, 'ignore'], detached: true }),
    );
  }

  /** Returns a promise only where the write is still under way. */
  private pass(length: number): Promise<void> | undefined {
    const bytes = this.buffer.subarray(0, length);
    this.terminal?.passModesOn();
    this.tap(this.stream, bytes);
    const written = this.writeAtOnce(bytes);
    if (written === length) return undefined;
    return new Promise((resolve) => this.writeAside(bytes.subarray(written), resolve));
  }

  /** Spares a line or a progress bar the two wake-ups of `writeAside`. */
  private writeAtOnce(bytes: Buffer): number {
    if (bytes.length > SHORT_BYTES || !isReady(this.destination, C.POLLOUT)) return 0;
    try {
      return fs.writeSync(this.destination, bytes);
    } catch {
      return 0;
    }
  }

  /** Off this thread, because a reader that has stalled must not hold up signals. */
  private writeAside(bytes: Buffer, done: () => void): void {
    fs.write(this.destination, bytes, (error, written) => {
      if (error?.code === 'EAGAIN') {
        setTimeout(() => this.writeAside(bytes, done), RETRY_MS);
      } else if (!error && written < bytes.length) {
        this.writeAside(bytes.subarray(written), done);
      } else {
        if (error) this.fail(error.code ?? error.message);
        done();
      }
    });
  }

  private fail(code: string): void {
    // With our end closed, the job's next write fails as ours did. A full disk must not kill it so.
    if (GONE.has(code) || this.terminal) this.close();
    else this.lossCode ??= code;
  }
}
