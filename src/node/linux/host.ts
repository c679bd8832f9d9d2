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
  /** The limits on Stallwatch itself: those of the container that it runs in. */
  ownLimits(nowMs: number): CgroupLimits;
  /** What this frame's collectors have read, and a job's probe needs too. */
  latest: {
    /** By core: the share of its time that was busy or stolen. */
    coresTaken: Map<string, number | null>;
    oomKills: number | null;
  };
}

export function openHost(files: Files): Host {
  const mounts = refreshed(INVENTORY_PERIOD_MS, () =>
    parseMountInfo(files.read('/proc/self/mountinfo') ?? ''),
  );
  return {
    files,
    pageBytes: pageSizeOf(files.read('/proc/meminfo'), files.read('/proc/vmstat')),
    mounts,
    ownLimits: refreshed(INVENTORY_PERIOD_MS, (nowMs) =>
      readLimits(files.read, files.read('/proc/self/cgroup') ?? '', mounts(nowMs)),
    ),
    latest: { coresTaken: new Map(), oomKills: null },
  };
}
