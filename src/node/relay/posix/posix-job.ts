import fs from 'node:fs';
import { isatty } from 'node:tty';
import type { JobExit, OpenRelay, OutputTap, RunningJob } from '../job';
import { Channel } from './channel';
import { exactArguments, inheritedDescriptors, rememberInput, startedByNohup } from './inheritance';
import { JobProcess } from './job-process';
import { closeOnExec, libc, ownGroup } from './libc';
import { SignalRelay } from './signals';
import { inForeground, rememberModes } from './terminal';

function openChannels(tap: OutputTap): { stdout: Channel; stderr: Channel } {
  const [first, second] = [fs.fstatSync(1, { bigint: true }), fs.fstatSync(2, { bigint: true })];
  const stdout = new Channel('stdout', 1, tap);
  // Only one shared channel can keep the order of what goes to one place.
  const shared = first.dev === second.dev && first.ino === second.ino;
  return { stdout, stderr: shared ? stdout : new Channel('stderr', 2, tap) };
}

export const openPosixRelay: OpenRelay = (command) => {
  for (const fd of [0, ...inheritedDescriptors()]) closeOnExec(fd, false);
  const words = exactArguments(command);
  const rewindInput = rememberInput();
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  // Node asks a terminal for its size at each SIGWINCH, and would die of one that has hung up.
  if (isatty(1)) process.stdout.on('error', () => {});
  if (isatty(2)) process.stderr.on('error', () => {});
  const keepHangUp = startedByNohup();
  const signals = new SignalRelay(command, keepHangUp);

  async function start(tap: OutputTap): Promise<RunningJob> {
    const restorers = terminals.map(rememberModes);
    const { stdout, stderr } = openChannels(tap);
    const channels = [...new Set([stdout, stderr])];
    const job = new JobProcess(words, {
      stdout: stdout.writeFd,
      stderr: stderr.writeFd,
      keepHangUp,
    });
    signals.serve(job, () => Promise.all(channels.map((channel) => channel.drain())));

    const followSize = (): void => {
      // The job was told at the same moment as we were, and may have read the old size.
      if (channels.filter((channel) => channel.followSize()).length > 0)
        process.kill(0, 'SIGWINCH');
    };
    process.on('SIGWINCH', followSize).on('SIGCONT', followSize);
    job.once('exit', () => process.off('SIGWINCH', followSize).off('SIGCONT', followSize));

    const exited = new Promise<JobExit>((resolve) => job.once('exit', resolve));
    return {
      pid: job.pid,
      exited,
      drained: exited.then(async () => {
        const losses = await Promise.all(channels.map((channel) => channel.finish()));
        for (const restore of restorers) restore();
        return losses.flat();
      }),
    };
  }

  return {
    start,
    stopSignal: () => signals.stopSignal(),
    prepare() {
      rewindInput();
      return signals.catchUp();
    },
    close: () => signals.close(),
    exitLike({ signal, status }) {
      // A script that shared the Ctrl-C goes on to its next command unless this one dies of it.
      const scriptWaits = libc.getpgid(process.ppid) === ownGroup() && terminals.some(inForeground);
      if (signal === 'SIGINT' && signals.received(signal) && scriptWaits) {
        process.removeAllListeners(signal).kill(process.pid, signal);
      }
      // Node's own exit would set the terminal's modes even from the background.
      return libc.exit(status) as never;
    },
  };
};
