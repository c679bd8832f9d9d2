import { expect, it } from 'vitest';
import { locateGroups, readGroupCpu, readLimits } from './cgroup';
import { parseMountInfo } from './mountinfo';

const reader = (files: Record<string, string>) => (path: string) => files[path] ?? null;
const V2 = parseMountInfo('1 0 0:1 / /cg rw - cgroup2 cgroup2 rw');

it('takes the tightest limit among the ancestors', () => {
  const files = {
    '/cg/pod/cpu.max': '150000 100000\n',
    '/cg/pod/box/cpu.max': '400000 100000\n',
    '/cg/pod/memory.max': '8000\n',
    '/cg/pod/box/memory.max': 'max\n',
    '/cg/pod/box/memory.high': '6000\n',
    '/cg/pod/cpuset.cpus.effective': '2-3\n',
  };
  expect(readLimits(reader(files), '0::/pod/box\n', V2)).toMatchObject({
    quota: { amount: 1.5, group: { directory: '/cg/pod' } },
    memory: { amount: 6000, group: { directory: '/cg/pod/box' } },
    cpuSet: ['2', '3'],
    cpuAccount: { directory: '/cg/pod' },
  });
});

it('finds no limit in the spellings for none', () => {
  const mounts = parseMountInfo(
    '1 0 0:1 / /c rw - cgroup cgroup rw,cpu,cpuacct\n2 0 0:2 / /m rw - cgroup cgroup rw,memory',
  );
  const files = {
    '/c/cpu.cfs_quota_us': '-1\n',
    '/c/cpu.cfs_period_us': '100000\n',
    '/m/memory.limit_in_bytes': '9223372036854710272\n',
  };
  expect(readLimits(reader(files), '2:cpu,cpuacct:/\n1:memory:/\n', mounts)).toMatchObject({
    quota: null,
    memory: null,
  });
  expect(readLimits(reader({ '/cg/cpu.max': 'max 100000\n' }), '0::/\n', V2).quota).toBeNull();
});

it('finds a version 1 container at the root of its mount, under a limit that it inherits', () => {
  const mounts = parseMountInfo('1 0 0:1 /docker/abc /m ro - cgroup cgroup rw,memory');
  const files = {
    '/m/memory.limit_in_bytes': '9223372036854771712\n',
    '/m/memory.stat': 'hierarchical_memory_limit 4096\n',
  };
  expect(readLimits(reader(files), '5:memory:/docker/abc\n0::/\n', mounts).memory).toEqual({
    amount: 4096,
    group: { version: 1, directory: '/m' },
  });
  expect(locateGroups('5:memory:/docker/abcdef\n', mounts, 'memory')).toEqual([]);
});

it('does not give our limits to a process outside our cgroup namespace', () => {
  expect(locateGroups('0::/../../other.scope\n', V2, 'memory')).toEqual([]);
});

it('reads CPU time in each version’s own unit', () => {
  const read = reader({
    '/g/cpu.stat': 'usage_usec 2000000\n',
    '/g/cpuacct.usage': '3000000000\n',
    '/g/cpuacct.stat': 'user 250\nsystem 50\n',
  });
  expect(readGroupCpu(read, { version: 2, directory: '/g' }).seconds).toBe(2);
  expect(readGroupCpu(read, { version: 1, directory: '/g' })).toEqual({
    seconds: 3,
    userSeconds: 2.5,
    systemSeconds: 0.5,
  });
});
