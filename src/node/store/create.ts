import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { version } from '../../../package.json';
import { maskArguments } from '../../core/privacy/mask';
import { draftBeside, recordingName, recordingsFolder } from './paths';
import type { Destination } from './protocol';
import { initialise } from './schema';

/** Both ways refuse a name that is taken. */
function publish(draft: string, path: string): void {
  try {
    fs.linkSync(draft, path);
  } catch {
    // exFAT and bucket mounts have no hard links.
    fs.copyFileSync(draft, path, fs.constants.COPYFILE_EXCL);
  }
}

/** Makes a recording without samples. Fails with EEXIST rather than replace anything. */
export function createAt(name: string, command?: string[]): Destination {
  const path = resolve(name);
  // Drafted aside, so that a kill leaves no half-made recording.
  const draft = draftBeside(path);
  fs.writeFileSync(draft, '', { flag: 'wx', mode: 0o600 });
  try {
    const run = initialise(draft, version, command && maskArguments(command));
    publish(draft, path);
    // SQLite would play the journal of an earlier file with this name back into ours.
    fs.rmSync(`${path}-journal`, { force: true });
    return { path, run, inode: fs.statSync(path, { bigint: true }).ino };
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

export function createInDataFolder(command?: string[]): Destination {
  const folder = recordingsFolder();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let attempt = 1; ; attempt++) {
    try {
      return createAt(join(folder, recordingName(new Date(), attempt)), command);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
