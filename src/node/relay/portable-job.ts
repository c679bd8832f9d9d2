import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  MAX_DRAINED_BYTES,
  StartError,
  type JobExit,
  type OpenRelay,
  type OutputTap,
  type RunningJob,
  type StreamName,
} from './job';

/** After the job's end, a pipe that is silent this long is only held open by what it left behind. */
const QUIET_MS = 200;

async function relay(
  source: Readable,
  stream: StreamName,
  tap: OutputTap,
  exited: Promise<unknown>,
): Promise<void> {
  const destination = process[stream];
  let passedBytes = 0;
  source.on('data', (bytes: Buffer) => {
    passedBytes += bytes.length;
    tap(stream, bytes);
  });
  source.pipe(destination, { end: false });
  const stop = (): void => void source.destroy();
  destination.on('error', stop);

  await exited;
  const limit = passedBytes + MAX_DRAINED_BYTES;
  await new Promise<void>((resolve) => {
    let seenBytes = -1;
    const watch = setInterval(() => {
      const quiet = passedBytes === seenBytes && !destination.writableNeedDrain;
      if (quiet || passedBytes > limit) source.destroy();
      seenBytes = passedBytes;
    }, QUIET_MS);
    const finish = (): void => {
      clearInterval(watch);
      destination.write('', () => resolve());
    };
    if (source.closed) finish();
    else source.on('close', finish);
  });
  source.unpipe(destination);
  destination.off('error', stop);
}

async function start([program = '', ...args]: string[], tap: OutputTap): Promise<RunningJob> {
  const startedMs = performance.now();
  const child = spawn(program, args, { stdio: ['inherit', 'pipe', 'pipe'] });
  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    throw new StartError(program, error.code ?? error.message);
  });
  const exited = new Promise<JobExit>((resolve) =>
    child.on('exit', (exitCode, signal) => {
      const status = signal ? 128 + constants.signals[signal] : (exitCode as number);
      const wallSeconds = (performance.now() - startedMs) / 1000;
      resolve({ time: Date.now(), wallSeconds, exitCode, signal, status });
    }),
  );
  const streams = (['stdout', 'stderr'] as const).map((stream) =>
    relay(child[stream], stream, tap, exited),
  );
  return { pid: child.pid as number, exited, drained: Promise.all(streams).then(() => []) };
}

/** With Node's means alone, for Windows: the job writes to pipes, and shares our console and stdin. */
export const openPortableRelay: OpenRelay = (command) => {
  let stopSignal: NodeJS.Signals | undefined;
  // The console gives these to every process on it, so the job needs nothing from us.
  for (const signal of ['SIGINT', 'SIGBREAK'] as const)
    process.on(signal, () => (stopSignal ??= signal));
  for (const destination of [process.stdout, process.stderr]) destination.on('error', () => {});
  return {
    start: (tap) => start(command, tap),
    stopSignal: () => stopSignal,
    prepare: () => nextTurn(),
    close() {},
    exitLike: ({ status }) => process.exit(status),
  };
};
