import type { Archive } from '../core/archive/archive';
import type { ImportHints } from '../shared/library';
import { UsageError } from './flags';
import { openRecordingFile } from './store/reader';

/** Opens a recording. Whatever goes wrong becomes a `UsageError`. */
export async function openArchive(path: string, hints: ImportHints = {}): Promise<Archive> {
  if ((hints.columns ?? hints.intervalMs) !== undefined)
    throw new UsageError('--columns and --interval are for logs. Leave them out for a recording.');
  return Promise.resolve(openRecordingFile(path));
}
