import { keyedCount, keyedKibibytes } from './fields';

export interface MemoryInfo {
  total: number;
  free: number | null;
  available: number | null;
  cache: number | null;
  shared: number | null;
  swapTotal: number | null;
  swapUsed: number | null;
}

/** `reclaimableArc` is ZFS's cache, which the kernel counts as used. */
export function parseMemInfo(text: string, reclaimableArc = 0): MemoryInfo | null {
  const bytes = (key: string): number | null => keyedKibibytes(text, key);
  const total = bytes('MemTotal');
  if (!total) return null;
  const [free, cached, shared] = [bytes('MemFree'), bytes('Cached'), bytes('Shmem')];
  // Cached includes shared memory, which cannot be dropped.
  const cache =
    cached === null
      ? null
      : Math.max(
          0,
          cached + (bytes('Buffers') ?? 0) + (bytes('SReclaimable') ?? 0) - (shared ?? 0),
        );
  // Old kernels lack MemAvailable, and some report 0.
  const available =
    bytes('MemAvailable') || (free === null || cache === null ? null : free + cache);
  const [swapTotal, swapFree] = [bytes('SwapTotal'), bytes('SwapFree')];
  return {
    total,
    free,
    available: available === null ? null : Math.min(total, available + reclaimableArc),
    cache: cache === null ? null : cache + reclaimableArc,
    shared,
    swapTotal,
    swapUsed: swapTotal === null || swapFree === null ? null : Math.max(0, swapTotal - swapFree),
  };
}

export function parseReclaimableArc(arcstats: string): number {
  const bytes = (key: string): number =>
    Number(new RegExp(`^${key} +\\d+ +(\\d+)`, 'm').exec(arcstats)?.[1] ?? 0);
  return Math.max(0, bytes('size') - bytes('c_min'));
}

export type Paging = Record<'majorFaults' | 'pagesIn' | 'pagesOut' | 'oomKills', number | null>;

export function parsePaging(vmstat: string | null): Paging {
  return {
    majorFaults: keyedCount(vmstat, 'pgmajfault'),
    pagesIn: keyedCount(vmstat, 'pswpin'),
    pagesOut: keyedCount(vmstat, 'pswpout'),
    oomKills: keyedCount(vmstat, 'oom_kill'),
  };
}

/** Arm servers use larger pages. One figure that the kernel gives in both units tells the size. */
export function pageSizeOf(meminfo: string | null, vmstat: string | null): number {
  const measured =
    (keyedKibibytes(meminfo, 'Mapped') ?? 0) / (keyedCount(vmstat, 'nr_mapped') ?? 1);
  return [16_384, 65_536].find((size) => Math.abs(measured / size - 1) < 0.1) ?? 4096;
}
