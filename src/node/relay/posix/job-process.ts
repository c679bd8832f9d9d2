import { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import { StartError, type JobExit } from '../job';
import { C, environment, libc, opaque } from './libc';

const STOPPED = 0x7f;
const CONTINUED = process.platform === 'linux' ? 0xffff : 0x137f;
const NUL = Buffer.alloc(1);
/** A shell runs a script that has no #! line. */
const THROUGH_SHELL = ['/bin/sh', '-c', 'exec "$0" "$@"'].map((word) => Buffer.from(word));

export interface SpawnOptions {
  stdout: number;
  stderr: number;
  /** Leaves the job with our own disposition of SIGHUP, which must then be to ignore it. */
  keepHangUp: boolean;
}

const nameIn = (table: object, value: number): string | undefined =>
  Object.entries(table).find(([, each]) => each === value)?.[0];

function spawn(command: Buffer[], { stdout, stderr, keepHangUp }: SpawnOptions): number {
  const [actions, attributes, defaultSignals] = [opaque(), opaque(), opaque(0xff)];
  libc.initActions(actions);
  libc.addDup2(actions, stdout, 1);
  libc.addDup2(actions, stderr, 2);
  if (keepHangUp) libc.sigdelset(defaultSignals, constants.signals.SIGHUP);
  libc.initAttributes(attributes);
  libc.setDefaultSignals(attributes, defaultSignals);
  libc.setFlags(attributes, C.POSIX_SPAWN_SETSIGDEF);

  const pid = new Int32Array(1);
  const attempt = (words: Buffer[]): number => {
    const argv = words.map((word) => Buffer.concat([word, NUL]));
    return libc.spawn(pid, argv[0], actions, attributes, [...argv, null], environment());
  };
  let errno = attempt(command);
  if (errno === constants.errno.ENOEXEC) errno = attempt([...THROUGH_SHELL, ...command]);
  libc.destroyActions(actions);
  if (errno === 0) return pid[0] as number;
  throw new StartError(String(command[0]), nameIn(constants.errno, errno) ?? `error ${errno}`);
}

/**
 * The job, started through libc. Node's own spawn would mangle bytes that are not UTF-8, undo
 * `nohup`, not say when the job stops, and take death by a real-time signal for success.
 */
export class JobProcess extends EventEmitter<{ stop: []; exit: [JobExit] }> {
  readonly pid: number;
  state: 'running' | 'stopped' | 'ended' = 'running';
  private readonly startedMs = performance.now();

  constructor(command: Buffer[], options: SpawnOptions) {
    super();
    const poll = (): void => this.poll();
    process.on('SIGCHLD', poll);
    this.pid = spawn(command, options);
    // A listener for a signal does not keep Node from exiting.
    const keepAlive = setInterval(() => {}, 2 ** 30);
    this.once('exit', () => {
      clearInterval(keepAlive);
      process.off('SIGCHLD', poll);
    });
  }

  /** Catches up with what has become of it. */
  poll(): void {
    const word = new Int32Array(1);
    const changes = C.WNOHANG | C.WUNTRACED | C.WCONTINUED;
    while (this.pid && this.state !== 'ended' && libc.waitpid(this.pid, word, changes) > 0)
      this.accept(word[0] as number);
  }

  private accept(word: number): void {
    const signal = word & 0x7f;
    if (word === CONTINUED) {
      this.state = 'running';
    } else if (signal === STOPPED) {
      this.state = 'stopped';
      this.emit('stop');
    } else {
      this.state = 'ended';
      const exitCode = signal ? null : (word >> 8) & 0xff;
      this.emit('exit', {
        time: Date.now(),
        wallSeconds: (performance.now() - this.startedMs) / 1000,
        exitCode,
        signal: signal ? (nameIn(constants.signals, signal) ?? `signal ${signal}`) : null,
        status: exitCode ?? 128 + signal,
      });
    }
  }
}
