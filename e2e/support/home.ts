import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Everything that an app keeps, away from the user's own. */
export interface Home {
  /** Chromium's profile, with the settings. */
  profile: string;
  /** Holds the history and `recordings`. */
  dataFolder: string;
  /** Where saved recordings are listed from. */
  recordings: string;
  /** The folder that exports are saved to. */
  downloads: string;
  /** Points the app, or a command, at `dataFolder`. */
  env: { XDG_DATA_HOME: string };
  remove: () => void;
}

export function makeHome(): Home {
  const folder = mkdtempSync(join(tmpdir(), 'stallwatch-e2e-'));
  const downloads = join(folder, 'downloads');
  const dataFolder = join(folder, 'data', 'stallwatch');
  const recordings = join(dataFolder, 'recordings');
  mkdirSync(downloads);
  mkdirSync(recordings, { recursive: true });
  return {
    profile: join(folder, 'profile'),
    dataFolder,
    recordings,
    downloads,
    env: { XDG_DATA_HOME: join(folder, 'data') },
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}
