import { percent, perSecond, ratio, rise, sumKnown, type Change } from '../rates';
import { toCount, words } from './fields';

/** diskstats counts in these, whatever the device's own sector size. */
const SECTOR_BYTES = 512;
const MILLISECOND_WRAP = 2 ** 32;
/** Devices in RAM, or stacked on disks that are counted already. */
const NOT_A_DISK =
  /^(?:(?:loop|z?ram|dm-|md|fd|sr|zd|bcache|drbd)\d|nvme\d+c\d+n|mmcblk\d+(?:boot|rpmb))/;

export interface DiskCounters {
  /** major:minor */
  device: string;
  reads: number;
  readBytes: number;
  readMs: number;
  writes: number;
  writeBytes: number;
  writeMs: number;
  busyMs: number;
  queueMs: number;
}

export function parseDiskStats(text: string): Map<string, DiskCounters> {
  const devices = new Map<string, DiskCounters>();
  for (const line of text.split('\n')) {
    const [major, minor, name, ...columns] = words(line);
    // Loop devices come by the dozen on desktops, and hold no file system that we track.
    if (!name || name.startsWith('loop')) continue;
    const counts = columns.slice(0, 11).map(toCount);
    if (counts.length < 11 || counts.includes(null)) continue;
    const column = (index: number): number => counts[index] as number;
    devices.set(name, {
      device: `${major}:${minor}`,
      reads: column(0),
      readBytes: column(2) * SECTOR_BYTES,
      readMs: column(3),
      writes: column(4),
      writeBytes: column(6) * SECTOR_BYTES,
      writeMs: column(7),
      busyMs: column(9),
      queueMs: column(10),
    });
  }
  return devices;
}

/** sda1 is on sda, and nvme0n1p2 on nvme0n1; nvme0n10 is a disk of its own. */
export function parentOfPartition(
  name: string,
  devices: ReadonlyMap<string, unknown>,
): string | null {
  const [, numbered, lettered] = /^(?:(.*\d)p|(.*[a-z]))\d+$/.exec(name) ?? [];
  const parent = numbered ?? lettered;
  return parent && devices.has(parent) ? parent : null;
}

/** The disks whose traffic adds up without counting anything twice. */
export function wholeDisks(devices: ReadonlyMap<string, DiskCounters>): string[] {
  return [...devices]
    .filter(([name, { reads, writes }]) => reads + writes > 0 && !NOT_A_DISK.test(name))
    .map(([name]) => name)
    .filter((name) => !parentOfPartition(name, devices));
}

export type DiskRates = Record<
  'read' | 'write' | 'readOps' | 'writeOps' | 'latency' | 'queue' | 'busy',
  number | null
>;

export function diskRates(change: Change<DiskCounters>): DiskRates {
  const { before, after, seconds } = change;
  const requests = rise(before && before.reads + before.writes, after.reads + after.writes);
  const spentMs = (field: 'readMs' | 'writeMs' | 'busyMs' | 'queueMs'): number | null => {
    if (!before || requests === null) return null;
    const wrapped = before[field] - after[field] > MILLISECOND_WRAP / 2;
    return rise(before[field], after[field] + (wrapped ? MILLISECOND_WRAP : 0));
  };
  return {
    read: perSecond(change, (disk) => disk.readBytes),
    write: perSecond(change, (disk) => disk.writeBytes),
    readOps: perSecond(change, (disk) => disk.reads),
    writeOps: perSecond(change, (disk) => disk.writes),
    latency: ratio(sumKnown([spentMs('readMs'), spentMs('writeMs')]), requests),
    queue: ratio(spentMs('queueMs'), seconds * 1000),
    busy: percent(spentMs('busyMs'), seconds * 1000),
  };
}
