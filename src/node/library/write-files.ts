import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Archive } from '../../core/archive/archive';
import type { TimeRange } from '../../shared/frame';
import type { ExportFormat } from '../../shared/library';
import { exportArchive } from '../export/export-archive';
import { writeRecordingFile } from '../store/copy';
import { describeFault } from '../store/faults';
import { recordingName } from '../store/paths';
import { exportStem } from './export-name';

/** Writes under the first name that is free, and returns the path. */
async function writeNew(
  folder: string,
  nameOf: (attempt: number) => string,
  write: (path: string) => Promise<void>,
): Promise<string> {
  const cannotSave = (cause: unknown): unknown =>
    'syscall' in (cause as Error)
      ? new Error(
          `Could not save to ${folder}: ${describeFault(cause)}. Check that it is a writable folder with space free.`,
          { cause },
        )
      : cause;
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw cannotSave(error);
  });
  for (let attempt = 1; ; attempt++) {
    const path = join(folder, nameOf(attempt));
    if (existsSync(path)) continue;
    try {
      await write(path);
      return path;
    } catch (error) {
      // Unless another export took the name meanwhile.
      if (!existsSync(path)) throw cannotSave(error);
    }
  }
}

export function exportInto(
  folder: string,
  archive: Archive,
  range: TimeRange,
  format: ExportFormat,
): Promise<string> {
  const now = new Date();
  return writeNew(
    folder,
    (attempt) => `${exportStem(now, attempt)}.${format}`,
    (path) => exportArchive(archive, range, format, path),
  );
}

export function saveInto(
  folder: string,
  archive: Archive,
  range: TimeRange,
  title: string,
): Promise<string> {
  const now = new Date();
  return writeNew(
    folder,
    (attempt) => recordingName(now, attempt),
    (path) => writeRecordingFile(archive, range, path, title || undefined),
  );
}
