import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { historyPath } from '../../src/node/store/paths';
import { openRecordingFile } from '../../src/node/store/reader';
import type { TimeRange } from '../../src/shared/frame';
import type { Home } from '../support/home';

export function historyFile({ dataFolder }: Home): string {
  return join(dataFolder, 'history', basename(historyPath()));
}

/** What the file itself holds, without asking the app. */
export function storedSpan(home: Home): TimeRange | null {
  const path = historyFile(home);
  return existsSync(path) ? openRecordingFile(path).contents().span : null;
}
