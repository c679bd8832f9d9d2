import fs from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Archive } from '../../core/archive/archive';
import type { TimeRange } from '../../shared/frame';
import { UsageError } from '../flags';
import { draftBeside, publish } from '../store/paths';
import { FORMATS, type Extension } from './formats';
import { withoutPrivateIn } from './private-text';

export interface ExportOptions {
  /** Lets the export take the place of a file that has its name. */
  replace?: boolean;
  /** Aborting removes what has been written before it returns, so the process may end at once. */
  signal?: AbortSignal;
}

/** Network file systems report a full disk only now. */
async function flush(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.sync().finally(() => file.close());
}

/**
 * Writes a range without what is private, as a file that only its owner can read, whole or not at
 * all. A name that is taken fails with EEXIST.
 */
export async function exportArchive(
  archive: Archive,
  range: TimeRange,
  format: Extension,
  path: string,
  { replace = false, signal }: ExportOptions = {},
): Promise<void> {
  // A folder, since a format may keep files of its own beside the draft.
  const folder = draftBeside(path);
  const draft = join(folder, basename(path));
  const discard = (): void => {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch {
      // NFS and Windows keep a file while it is open. What went wrong before is the news.
    }
  };
  fs.mkdirSync(folder, { mode: 0o700 });
  signal?.addEventListener('abort', discard);
  try {
    await FORMATS[format](withoutPrivateIn(archive, range), range, draft);
    await flush(draft);
    if (replace) fs.renameSync(draft, path);
    else publish(draft, path);
    // SQLite would play the journal of an earlier recording with this name back into ours.
    if (format === 'stall') fs.rmSync(`${path}-journal`, { force: true });
  } catch (error) {
    throw error instanceof UsageError
      ? new UsageError(error.message.replace(draft, () => path))
      : error;
  } finally {
    signal?.removeEventListener('abort', discard);
    discard();
  }
}
