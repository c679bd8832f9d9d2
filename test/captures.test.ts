import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import {
  locateGroups,
  readGroupCpu,
  readGroupMemory,
  readLimits,
  readThrottling,
} from '../src/core/linux/cgroup';
import { parseCpuStat } from '../src/core/linux/cpu';
import { parseDiskStats, wholeDisks } from '../src/core/linux/diskstats';
import { parseMemInfo, parseReclaimableArc } from '../src/core/linux/memory';
import { parseMountInfo } from '../src/core/linux/mountinfo';
import { parseMountStats } from '../src/core/linux/mountstats';
import { parseNetDev } from '../src/core/linux/netdev';
import { parseStalledSeconds } from '../src/core/linux/pressure';
import {
  parseMemoryRollup,
  parseProcessIo,
  parseProcessStat,
  parseSchedStat,
} from '../src/core/linux/process';
import { recordJson } from './support/cli';

// Other projects' captures, kept beside the checkout. Their SOURCES.md gives the expected values.
const CAPTURES = fileURLToPath(new URL('../../shared/captures/', import.meta.url));
const read = (path: string) =>
  existsSync(CAPTURES + path) ? readFileSync(CAPTURES + path, 'utf8') : null;
const text = (path: string) => readFileSync(CAPTURES + path, 'utf8');

describe.skipIf(!existsSync(CAPTURES))('captures of real machines', () => {
  it('procfs: the machine', () => {
    const { total, cores } = parseCpuStat(text('linux/procfs/proc/stat'));
    expect([total?.[0], cores.get('7')?.[6], cores.size]).toEqual([301_854, 31, 8]);
    expect(parseMemInfo(text('linux/procfs/proc/meminfo'))).toMatchObject({
      total: 16_042_172_416,
      free: 450_891_776,
    });
    expect(parseNetDev(text('linux/procfs/proc/net/dev')).get('eth0')).toEqual({
      receiveBytes: 874_354_587,
      sendBytes: 563_352_563,
    });
  });

  it('procfs: processes', () => {
    const of = (file: string) => text(`linux/procfs/proc/${file}`);
    expect(parseProcessStat(of('26231/stat'))).toMatchObject({
      name: 'vim',
      cpuSeconds: 17.21,
      startTime: 82_375,
      residentPages: 1981,
    });
    expect(parseProcessIo(of('26231/io'))).toEqual({ readBytes: 1024, writeBytes: 2048 });
    expect(parseSchedStat(of('26231/schedstat'))).toEqual({
      runningSeconds: 0.411605849,
      queuedSeconds: 0.093680043,
    });
    const { anonymous, shared, file } = parseMemoryRollup(of('26231/smaps_rollup'))!.proportional;
    expect(anonymous + shared + file).toBeCloseTo(29_944 * 1024);
    expect(parseProcessStat(of('584/stat'))?.name).toBe('(a b ) ( c d) ');
    expect(parseProcessStat(of('26232/stat'))).toMatchObject({ name: 'ata_sff', kernel: true });
  });

  it('node_exporter: disks of every layout, memory, ZFS and pressure', () => {
    const of = (file: string) => text(`linux/node_exporter/proc/${file}`);
    const disks = parseDiskStats(of('diskstats'));
    expect([disks.get('sda')?.readBytes, disks.get('nvme0n1')?.readBytes]).toEqual([
      513_713_216_512, 2_377_714_176,
    ]);
    expect(wholeDisks(disks)).toEqual(['sda', 'mmcblk0', 'vda', 'nvme0n1', 'sdb', 'sdc']);
    expect(parseMemInfo(of('meminfo'))?.total).toBe(3_831_959_552);
    expect(parseReclaimableArc(of('spl/kstat/zfs/arcstats'))).toBe(1_603_939_792 - 33_554_432);
    expect([
      parseStalledSeconds(of('pressure/io')),
      parseStalledSeconds(of('pressure/io'), 'full'),
    ]).toEqual([159.886802, 159.229614]);
  });

  it('gopsutil and elastic: meminfo with and without MemAvailable', () => {
    expect(parseMemInfo(text('linux/gopsutil/meminfo-intelcorei5'))).toMatchObject({
      total: 16_502_300_672,
      available: 11_495_358_464,
      shared: 1_222_402_048,
    });
    expect(parseMemInfo(text('linux/gopsutil/meminfo-issue1002'))).toMatchObject({
      total: 260_579_328,
      available: 215_199_744,
    });
    const old = parseMemInfo(text('linux/elastic/meminfo-oldkern'))!;
    expect(old.available).toBeGreaterThan(old.free!);
    expect(parseCpuStat(text('linux/gopsutil/stat-424')).cores.size).toBe(4);
  });

  it('NFS', () => {
    expect(
      parseMountStats(text('nfs/node_exporter.mountstats')).get('/mnt/nfs/test')?.nfs?.readBytes,
    ).toBe(1_210_214_218);
    expect([...parseMountStats(text('nfs/telegraf.mountstats')).keys()]).toEqual([
      '/A',
      '/B',
      '/C',
      '/D',
    ]);
  });

  it('cgroup version 1 under Docker', () => {
    const mounts = parseMountInfo(
      ['cpu', 'memory', 'cpuset']
        .map((name) => `1 0 0:1 / cgroup/v1-docker/${name} rw - cgroup cgroup ${name}`)
        .join('\n'),
    );
    const group = (name: string) => ({
      version: 1 as const,
      directory: `cgroup/v1-docker/${name}`,
    });
    expect(readLimits(read, text('cgroup/v1-docker/proc-pid-cgroup'), mounts)).toMatchObject({
      quota: null,
      memory: null,
    });
    expect(readThrottling(read, group('cpu'))).toEqual({ periods: 769_021, throttled: 1046 });
    expect(readGroupMemory(read, group('memory'))?.workingSet).toBe(295_997_440 - 40_108_032);
  });

  it('cgroup version 2 under Docker', () => {
    const group = { version: 2 as const, directory: 'cgroup/v2-docker' };
    const mounts = parseMountInfo(`1 0 0:1 / ${group.directory} rw - cgroup2 cgroup2 rw`);
    expect(readLimits(read, '0::/\n', mounts)).toMatchObject({ quota: null, memory: null });
    expect(readGroupCpu(read, group).seconds).toBe(26_772.130245);
    const inactive = Number(/^inactive_file (\d+)/m.exec(text('cgroup/v2-docker/memory.stat'))![1]);
    expect(readGroupMemory(read, group)?.workingSet).toBe(9_125_888 - inactive);
    expect(parseStalledSeconds(text('cgroup/v2-docker/cpu.pressure'))).toBe(1.676316);
  });

  it.each([
    ['hybrid-systemd', 1, '/sys/fs/cgroup/memory/system.slice/networkd-dispatcher.service'],
    [
      'v1-kubernetes',
      1,
      'testdata/amzn2/sys/fs/cgroup/memory/kubepods.slice/kubepods-burstable.slice/',
    ],
    ['v2-user-scope', 2, 'testdata/docker2/sys/fs/cgroup/user-1000.slice/session-520.scope'],
  ])('finds the memory group of %s', (name, version, directory) => {
    const [own] = locateGroups(
      text(`cgroup/${name}/proc-pid-cgroup`),
      parseMountInfo(text(`cgroup/${name}/mountinfo`)),
      'memory',
    );
    expect(own.version).toBe(version);
    expect(own.directory).toContain(directory);
  });

  it.each([
    ['procfs', 16_042_172_416],
    ['node_exporter', 3_831_959_552],
  ])('records %s, whose CPU stands still, without inventing a figure', async (name, total) => {
    const { metrics, verdict } = await recordJson([
      '--root',
      `${CAPTURES}linux/${name}`,
      '--duration',
      '0.5s',
    ]);
    expect([
      metrics['mem.total'].max,
      metrics['cpu.busy'].mean,
      metrics['mem.shmTotal'].mean,
      verdict.cause,
    ]).toEqual([total, null, null, 'unknown']);
  });
});
