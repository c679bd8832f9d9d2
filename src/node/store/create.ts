import { closeSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { version } from '../../../package.json';
import { maskArguments } from '../../core/privacy/mask';
import { recordingName, recordingsFolder } from './paths';
import type { Destination } from './protocol';
import { initialise } from './schema';

/** Makes a recording without samples. Fails with EEXIST rather than replace anything. */
export function createAt(name: string, command?: string[]): Destination {
  const path = resolve(name);
  closeSync(openSync(path, 'wx', 0o600));
  try {
    const run = initialise(path, version, command && maskArguments(command));
    return { path, run, inode: statSync(path, { bigint: true }).ino };
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
}

export function createInDataFolder(command?: string[]): Destination {
  const folder = recordingsFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let attempt = 1; ; attempt++) {
    try {
      return createAt(join(folder, recordingName(new Date(), attempt)), command);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
