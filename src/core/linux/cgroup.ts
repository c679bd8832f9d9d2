import { percent, rise, type Change } from '../rates';
import { keyedCount, parseCpuList, TICKS_PER_SECOND, toCount, words } from './fields';
import type { Mount } from './mountinfo';

export type Read = (path: string) => string | null;
type Controller = 'cpu' | 'cpuacct' | 'cpuset' | 'memory' | 'blkio';

const USUAL_MOUNT_POINT = '/sys/fs/cgroup';
/** Version 1 spells "no limit" as the largest whole number of pages. */
const NO_LIMIT_BYTES = 2 ** 62;

export interface Group {
  version: 1 | 2;
  directory: string;
}

/** A process's own group for one controller, then each ancestor that is mounted. */
export function locateGroups(procCgroup: string, mounts: Mount[], controller: Controller): Group[] {
  const lines = [...procCgroup.matchAll(/^\d+:([^:\n]*):(.*)$/gm)];
  const [, controllers, path] =
    lines.find(([, names]) => names?.split(',').includes(controller)) ??
    lines.find(([, names]) => !names) ??
    [];
  if (path === undefined) return [];
  const version = controllers ? 1 : 2;
  const hierarchy = mounts.filter(({ fileSystem, options }) =>
    version === 2
      ? fileSystem === 'cgroup2'
      : fileSystem === 'cgroup' && options.includes(controller),
  );
  if (mounts.length === 0) {
    const mountPoint = controllers ? `${USUAL_MOUNT_POINT}/${controllers}` : USUAL_MOUNT_POINT;
    return ancestry(version, mountPoint, path.split('/').filter(Boolean));
  }
  for (const { root, mountPoint } of hierarchy) {
    const prefix = root.replace(/\/?$/, '/');
    const steps = path.slice(prefix.length).split('/').filter(Boolean);
    if (`${path}/`.startsWith(prefix) && !steps.includes('..'))
      return ancestry(version, mountPoint, steps);
  }
  return [];
}

function ancestry(version: 1 | 2, mountPoint: string, steps: string[]): Group[] {
  return Array.from({ length: steps.length + 1 }, (_, up) => ({
    version,
    directory: [mountPoint, ...steps.slice(0, steps.length - up)].join('/'),
  }));
}

export interface Limit {
  amount: number;
  group: Group;
}

export interface CgroupLimits {
  /** In cores. */
  quota: Limit | null;
  /** In bytes. */
  memory: Limit | null;
  cpuSet: string[];
  /** Where the CPU time that counts against the quota or the CPU set is kept. */
  cpuAccount: Group | undefined;
}

function tightest(groups: Group[], limitOf: (group: Group) => number | null): Limit | null {
  let found: Limit | null = null;
  for (const group of groups) {
    const amount = limitOf(group);
    // On a tie the ancestor binds first, because siblings count against it too.
    if (amount && amount <= (found?.amount ?? NO_LIMIT_BYTES)) found = { amount, group };
  }
  return found;
}

function quotaOf(read: Read, { version, directory }: Group): number | null {
  const [quota, period] = (
    version === 2
      ? words(read(`${directory}/cpu.max`) ?? '')
      : [read(`${directory}/cpu.cfs_quota_us`), read(`${directory}/cpu.cfs_period_us`)]
  ).map(toCount);
  return quota && period ? quota / period : null;
}

function memoryLimitOf(read: Read, { version, directory }: Group, top: boolean): number {
  const count = (file: string): number => toCount(read(`${directory}/${file}`)) ?? Infinity;
  if (version === 2) return Math.min(count('memory.max'), count('memory.high'));
  // A container cannot see its ancestors, but version 1 tells it their tightest limit.
  const inherited = top
    ? keyedCount(read(`${directory}/memory.stat`), 'hierarchical_memory_limit')
    : null;
  return Math.min(count('memory.limit_in_bytes'), inherited ?? Infinity);
}

export function readLimits(read: Read, procCgroup: string, mounts: Mount[]): CgroupLimits {
  const groups = (controller: Controller): Group[] => locateGroups(procCgroup, mounts, controller);
  const [cpu, cpuacct, memory] = [groups('cpu'), groups('cpuacct'), groups('memory')];
  const quota = tightest(cpu, (group) => quotaOf(read, group));
  const cpuSets = groups('cpuset').map(({ version, directory }) =>
    parseCpuList(read(`${directory}/${version === 2 ? 'cpuset.cpus.effective' : 'cpuset.cpus'}`)),
  );
  return {
    quota,
    memory: tightest(memory, (group) => memoryLimitOf(read, group, group === memory.at(-1))),
    cpuSet: cpuSets.find((cores) => cores.length > 0) ?? [],
    cpuAccount: cpuacct[quota && cpu.length === cpuacct.length ? cpu.indexOf(quota.group) : 0],
  };
}

export interface GroupMemory {
  /** Usage less the cache that has gone cold: the figure that Docker and Kubernetes show. */
  workingSet: number;
  /** Usage less all cache. */
  unreclaimable: number;
  cache: number;
  majorFaults: number | null;
}

export function readGroupMemory(read: Read, { version, directory }: Group): GroupMemory | null {
  const usage = toCount(
    read(`${directory}/${version === 2 ? 'memory.current' : 'memory.usage_in_bytes'}`),
  );
  const stat = read(`${directory}/memory.stat`);
  const count = (key: string): number | null =>
    keyedCount(stat, version === 2 ? key : `total_${key}`);
  const inactive = count('inactive_file');
  if (usage === null || inactive === null) return null;
  const cache = inactive + (count('active_file') ?? 0);
  return {
    workingSet: Math.max(0, usage - inactive),
    unreclaimable: Math.max(0, usage - cache),
    cache,
    majorFaults: count('pgmajfault'),
  };
}

/** What can still be taken under a limit. The machine may run out first. */
export function headroom(
  limit: Limit,
  memory: GroupMemory | null,
  onMachine: number | null | undefined,
): number | null {
  return (
    memory && Math.min(onMachine ?? Infinity, Math.max(0, limit.amount - memory.unreclaimable))
  );
}

export type GroupCpu = Record<'seconds' | 'userSeconds' | 'systemSeconds', number | null>;

export function readGroupCpu(read: Read, { version, directory }: Group): GroupCpu {
  const inSeconds = (count: number | null, perSecond: number): number | null =>
    count === null ? null : count / perSecond;
  if (version === 2) {
    const stat = read(`${directory}/cpu.stat`);
    const seconds = (key: string): number | null => inSeconds(keyedCount(stat, key), 1e6);
    return {
      seconds: seconds('usage_usec'),
      userSeconds: seconds('user_usec'),
      systemSeconds: seconds('system_usec'),
    };
  }
  const stat = read(`${directory}/cpuacct.stat`);
  return {
    seconds: inSeconds(toCount(read(`${directory}/cpuacct.usage`)), 1e9),
    userSeconds: inSeconds(keyedCount(stat, 'user'), TICKS_PER_SECOND),
    systemSeconds: inSeconds(keyedCount(stat, 'system'), TICKS_PER_SECOND),
  };
}

export type Throttling = Record<'periods' | 'throttled', number | null>;

export function readThrottling(read: Read, { directory }: Group): Throttling {
  const stat = read(`${directory}/cpu.stat`);
  return { periods: keyedCount(stat, 'nr_periods'), throttled: keyedCount(stat, 'nr_throttled') };
}

export function throttledPercent({ before, after }: Change<Throttling>): number | null {
  const periods = rise(before?.periods, after.periods);
  // Periods are counted only while the group has something to run.
  return periods === 0 ? 0 : percent(rise(before?.throttled, after.throttled), periods);
}
