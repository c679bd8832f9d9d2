import type { FsBlockDevicesData, FsSizeData } from 'systeminformation/common/types';
import { sumKnown } from '../../core/rates';
import type { Disk } from '../../shared/machine';
import type { Values } from '../../shared/metrics';

export interface Volumes {
  blocks: Pick<FsBlockDevicesData, 'name' | 'device' | 'mount' | 'model' | 'physical'>[];
  fileSystems: Pick<FsSizeData, 'fs' | 'type' | 'mount' | 'size' | 'available'>[];
}

/** One id for the several ways in which systeminformation names a disk. */
export function diskId(device: string): string {
  return device.replace(/^\/dev\//, '').replace(/^\\\\\.\\PHYSICALDRIVE/i, 'disk');
}

export function describeDisk(id: string, { blocks }: Volumes, platform: NodeJS.Platform): Disk {
  const whole = blocks.find(({ name }) => diskId(name) === id);
  const mounts = blocks.filter(({ device = '', mount }) => mount && diskId(device) === id);
  // On macOS, "HDD" is also what it says when it does not know.
  const spins = whole?.physical === 'HDD' && platform !== 'darwin';
  return {
    id,
    model: whole?.model || null,
    kind: whole?.physical === 'SSD' ? 'ssd' : spins ? 'hdd' : null,
    mountPoints: mounts.map(({ mount }) => mount),
  };
}

export function spaceValues({ id, mountPoints }: Disk, { fileSystems }: Volumes): Values {
  const mounted = fileSystems.filter(({ mount }) => mountPoints.includes(mount));
  // Every volume of an APFS container reports the whole container.
  const distinct = [
    ...new Map(mounted.map((each) => [each.type === 'APFS' ? each.size : each.fs, each])).values(),
  ];
  return {
    [`disk.${id}.size`]: sumKnown(distinct.map(({ size }) => size)),
    [`disk.${id}.free`]: sumKnown(distinct.map(({ available }) => available)),
  };
}
