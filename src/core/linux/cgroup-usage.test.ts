import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Group } from './cgroup';
import { readGroupHeld, readGroupTraffic, readOomKills } from './cgroup-usage';
import { parseContainerIds } from './container-id';

const reader = (files: Record<string, string>) => (path: string) => files[path] ?? null;
const group = (version: 1 | 2, directory = '/g'): Group => ({ version, directory });

it.each([
  '4:memory:/docker/ID\n3:cpu,cpuacct:/docker/ID',
  '0::/system.slice/docker-ID.scope',
  '0::/user.slice/user@1000.service/user.slice/libpod-ID.scope/container',
  '0::/kubepods.slice/kubepods-pod3f1c_77.slice/cri-containerd-ID.scope',
  '5:memory:/system.slice/containerd.service/kubepods-pod3f1c.slice:cri-containerd:ID',
  '0::/default/ID',
])('finds the container in %j, and leaves its monitor out', (layout) => {
  fc.assert(
    fc.property(fc.stringMatching(/^[0-9a-f]{64}$/), (id) => {
      expect(parseContainerIds(layout.replaceAll('ID', id))).toEqual([id]);
      expect(parseContainerIds(`0::/machine.slice/libpod-conmon-${id}.scope`)).toEqual([]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

it('reads held memory without the cache, on version 2', () => {
  const read = reader({ '/g/memory.stat': 'anon 100\nfile 900\nshmem 20\nfile_mapped 50\n' });
  expect(readGroupHeld(read, group(2))).toEqual({ held: 120, total: 150 });
});

it('counts traffic on disks alone, and knows none where version 1 counts none', () => {
  const traffic = (version: 1 | 2, file: string, text: string) =>
    readGroupTraffic(
      reader({ [`/g/${file}`]: text }),
      group(version),
      (device) => device === '8:0',
    );
  const V1 = 'blkio.throttle.io_service_bytes_recursive';
  expect([
    traffic(2, 'io.stat', '253:0 rbytes=7 wbytes=3 rios=1\n8:0 rbytes=7 wbytes=3 rios=1\n7:0 \n'),
    traffic(1, V1, '8:0 Read 7\n8:0 Write 3\nTotal 10\n'),
    traffic(1, V1, 'Total 0\n'),
  ]).toEqual([{ read: 7, write: 3 }, { read: 7, write: null }, null]);
});

it('takes kills from an ancestor for a group without the controller, but not for one removed', () => {
  const groups = [group(2, '/g/job'), group(2)];
  const parent = { '/g/memory.events': 'oom 4\noom_kill 2\noom_group_kill 0\n' };
  expect(readOomKills(reader({ ...parent, '/g/job/cgroup.type': 'domain' }), groups)).toBe(2);
  expect(readOomKills(reader(parent), groups)).toBeNull();
});
