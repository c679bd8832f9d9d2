import { sumKnown } from '../rates';
import type { Group, Read } from './cgroup';
import { keyedCount } from './fields';

/** What the group's processes have mapped, and the part of it that belongs to no file. */
export function readGroupHeld(
  read: Read,
  { version, directory }: Group,
): Record<'held' | 'total', number> | null {
  const stat = read(`${directory}/memory.stat`);
  const [anonymous, shared, mapped] = (
    version === 2
      ? ['anon', 'shmem', 'file_mapped']
      : ['total_rss', 'total_shmem', 'total_mapped_file']
  ).map((key) => keyedCount(stat, key));
  if (anonymous == null) return null;
  // Mapped pages include the shared memory that is mapped.
  return { held: anonymous + (shared ?? 0), total: anonymous + Math.max(shared ?? 0, mapped ?? 0) };
}

export type Traffic = Record<'read' | 'write', number | null>;

/** Bytes so far, on the devices ("8:0") that count. */
export function readGroupTraffic(
  read: Read,
  { version, directory }: Group,
  counts: (device: string) => boolean,
): Traffic | null {
  const file = version === 2 ? 'io.stat' : 'blkio.throttle.io_service_bytes_recursive';
  const text = read(`${directory}/${file}`);
  if (text === null) return null;
  const total = (line: RegExp): number | null =>
    sumKnown(
      [...text.matchAll(line)].map(([, device = '', bytes]) =>
        counts(device) ? Number(bytes) : null,
      ),
    );
  if (version === 2)
    return {
      read: total(/^(\d+:\d+) .*\brbytes=(\d+)/gm) ?? 0,
      write: total(/^(\d+:\d+) .*\bwbytes=(\d+)/gm) ?? 0,
    };
  // Version 1 may count only on a disk that has a limit, and charges buffered writes to nobody.
  const bytes = total(/^(\d+:\d+) Read (\d+)/gm);
  return bytes ? { read: bytes, write: null } : null;
}

/** From the nearest of the groups that keeps the count. */
export function readOomKills(read: Read, groups: readonly Group[]): number | null {
  for (const { version, directory } of groups) {
    // Version 1 counts a kill only in the victim's own group.
    if (version === 1) return keyedCount(read(`${directory}/memory.oom_control`), 'oom_kill');
    const kills = keyedCount(read(`${directory}/memory.events`), 'oom_kill');
    if (kills !== null) return kills;
    if (read(`${directory}/cgroup.type`) === null) return null;
  }
  return null;
}
