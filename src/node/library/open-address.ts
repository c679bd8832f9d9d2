import { statSync, type Stats } from 'node:fs';
import type { Archive } from '../../core/archive/archive';
import { isRecording } from '../store/header';
import { openRecordingFile } from '../store/reader';
import { historyArchive } from './history-archive';
import type { Address, FileAddress } from './protocol';

/** A chmod changes `ctime` alone. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'missing';
}

let held: { key: string; stamp: string; archive: Archive } | undefined;

/** Keeps the last log. One that is still growing is read again only when asked for `afresh`. */
export async function openLog(
  { path, hints }: FileAddress,
  { afresh = false } = {},
): Promise<Archive> {
  const key = JSON.stringify([path, hints]);
  const stamp = (): string => stampOf(statSync(path, { throwIfNoEntry: false }));
  if (held?.key === key && !(afresh && held.stamp !== stamp())) return held.archive;
  held = undefined;
  const { openArchive } = await import('../open-archive');
  const before = stamp();
  const archive = await openArchive(path, hints);
  held = { key, archive, stamp: before };
  return archive;
}

export async function openAddress(address: Address): Promise<Archive> {
  if ('recent' in address) {
    const { stored } = address;
    return historyArchive(
      address,
      stored && { ...stored, archive: openRecordingFile(stored.path) },
    );
  }
  return isRecording(address.path) ? openRecordingFile(address.path) : openLog(address);
}
