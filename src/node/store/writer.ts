import { fork } from 'node:child_process';
import { join } from 'node:path';
import { appendTo, createAt, createInDataFolder } from './create';
import { describeFault } from './faults';
import { Feed, type LaunchWriter, type RecordingFile } from './feed';
import { cannotCreate, checkRecordingPath, recordingsFolder } from './paths';
import type { Destination, WriteReply } from './protocol';

export type { RecordingFile };

export interface RecordingOptions {
  path?: string;
  command?: string[];
  /** Adds a run to the recording at `path`. */
  append?: boolean;
  /** Told why, each time that saving starts to fail. It is tried again regardless. */
  onFault?: (why: string) => void;
  launchWriter?: LaunchWriter;
}

/** In a session of its own, so that Ctrl-C or a hang-up does not cut the last write short. */
const forkWriter: LaunchWriter = ({ onMessage, onExit }) => {
  const writer = fork(join(__dirname, 'store-writer.cjs'), {
    detached: true,
    execArgv: ['--single-threaded', '--max-semi-space-size=1'],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  writer.on('message', (reply) => onMessage(reply as WriteReply));
  writer.on('close', onExit);
  // A failed spawn or send is followed by `close`.
  writer.on('error', () => {});
  writer.unref();
  writer.channel?.unref();
  return {
    send: (request) => writer.send(request),
    kill: () => writer.kill('SIGKILL'),
    release: () => writer.connected && writer.disconnect(),
  };
};

function feedTo(destination: Destination, options: RecordingOptions): RecordingFile {
  const feed = new Feed({
    launchWriter: options.launchWriter ?? forkWriter,
    destination: () => destination,
    eager: true,
    onFault: (why) => why && options.onFault?.(why),
  });
  return {
    path: destination.path,
    accept: (update) => feed.accept(update),
    close: () => feed.close(),
  };
}

/** Starts a recording at `path`, or under a new name in the user's data folder. */
export function createRecordingFile(options: RecordingOptions): RecordingFile {
  const { path, command, append } = options;
  if (path !== undefined && append) return feedTo(appendTo(path, command), options);
  if (path !== undefined) checkRecordingPath(path);
  try {
    return feedTo(
      path === undefined ? createInDataFolder(command) : createAt(path, command),
      options,
    );
  } catch (error) {
    if (path !== undefined) throw cannotCreate(path, error);
    // Nobody asked for this file, so a full or read-only home must not keep the job from running.
    const fault = `No recording was saved in ${recordingsFolder()}: ${describeFault(error)}. Name another place with --out.`;
    return { accept() {}, close: () => Promise.resolve({ fault }) };
  }
}
