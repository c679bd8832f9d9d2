import { readLimits, type CgroupLimits } from '../../core/linux/cgroup';
import { pageSizeOf } from '../../core/linux/memory';
import { parseMountInfo, type Mount } from '../../core/linux/mountinfo';
import { refreshed } from '../refreshed';
import type { Files } from './files';

/** How soon a new mount, device or limit is noticed. */
export const INVENTORY_PERIOD_MS = 10_000;

/** What several collectors need to know of the machine. */
export interface Host {
  files: Files;
  pageBytes: number;
  mounts(nowMs: number): Mount[];
  limitsOf(pid: number | 'self', nowMs: number): CgroupLimits;
  /** The limits on Stallwatch itself: those of the container that it runs in. */
  ownLimits(nowMs: number): CgroupLimits;
}

export function openHost(files: Files): Host {
  const mounts = refreshed(INVENTORY_PERIOD_MS, () =>
    parseMountInfo(files.read('/proc/self/mountinfo') ?? ''),
  );
  const limitsOf: Host['limitsOf'] = (pid, nowMs) =>
    readLimits(files.read, files.read(`/proc/${pid}/cgroup`) ?? '', mounts(nowMs));
  return {
    files,
    pageBytes: pageSizeOf(files.read('/proc/meminfo'), files.read('/proc/vmstat')),
    mounts,
    limitsOf,
    ownLimits: refreshed(INVENTORY_PERIOD_MS, (nowMs) => limitsOf('self', nowMs)),
  };
}
