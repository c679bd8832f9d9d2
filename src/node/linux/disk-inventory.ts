import { parentOfPartition, parseDiskStats, wholeDisks } from '../../core/linux/diskstats';
import type { Mount } from '../../core/linux/mountinfo';
import type { Disk } from '../../shared/machine';
import type { Files } from './files';

const KINDS: Partial<Record<string, Disk['kind']>> = { 0: 'ssd', 1: 'hdd' };

/** Each disk, with one mount point for every file system on it. */
export function takeDiskInventory(files: Files, mounts: Mount[]): Disk[] {
  const devices = parseDiskStats(files.poll('/proc/diskstats') ?? '');
  const attribute = (name: string, file: string): string | null =>
    files.read(`/sys/block/${name}/${file}`)?.trim() || null;

  const byNumberOrPath = new Map<string, string>();
  for (const [name, { device }] of devices) {
    byNumberOrPath.set(device, name);
    // Btrfs gives its mounts made-up device numbers, which leaves the path.
    byNumberOrPath.set(
      name.startsWith('dm-') ? `/dev/mapper/${attribute(name, 'dm/name')}` : `/dev/${name}`,
      name,
    );
  }

  /** Through partitions, LVM, encryption and RAID. */
  function disksUnder(name: string): string[] {
    const parent = parentOfPartition(name, devices);
    const below = parent ? [parent] : files.list(`/sys/block/${name}/slaves`);
    return below.length > 0 ? below.flatMap(disksUnder) : [name];
  }

  const mountPoints = new Map<string, string>();
  for (const { device, source, mountPoint } of mounts) {
    const name = byNumberOrPath.get(device) ?? byNumberOrPath.get(source);
    if (name && mountPoint.length < (mountPoints.get(name)?.length ?? Infinity))
      mountPoints.set(name, mountPoint);
  }
  const fileSystems = [...mountPoints].map(([name, mountPoint]) => ({
    mountPoint,
    disks: disksUnder(name),
  }));

  return wholeDisks(devices).map((id) => ({
    id,
    model: attribute(id, 'device/model'),
    // Virtual disks claim to rotate, whatever is behind them.
    kind: /^x?vd/.test(id) ? null : (KINDS[attribute(id, 'queue/rotational') ?? ''] ?? null),
    mountPoints: fileSystems
      .filter((system) => system.disks.includes(id))
      .map((system) => system.mountPoint),
  }));
}
