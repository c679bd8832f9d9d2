// The inputs are made up, in the shapes that systeminformation 6.8's source gives on each system.
import { describe, expect, it, vi } from 'vitest';
import { cpuValues } from './cpu';
import { disksById, diskValues, type DiskCounters } from './disks';
import { fresh } from './fresh';
import { memoryValues } from './memory';
import { networkValues } from './network';
import { describeDisk, spaceValues, type Volumes } from './volumes';

const GIB = 2 ** 30;

describe('CPU', () => {
  const zero = { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 };

  it('counts interrupts once on Windows', () => {
    const after = [
      { ...zero, user: 500, sys: 300, irq: 100, idle: 200 },
      { ...zero, idle: 1000 },
    ];
    expect(cpuValues({ before: [zero, zero], after, seconds: 1 }, 'win32')).toEqual({
      'cpu.cores': 2,
      'cpu.busy': 40,
      'cpu.user': 25,
      'cpu.system': 15,
      'cpu.0.busy': 80,
      'cpu.1.busy': 0,
    });
  });

  it.each([
    ['the first reading', undefined],
    ['a change in the number of cores', [zero, zero]],
  ])('is unknown after %s', (_, before) => {
    const values = cpuValues({ before, after: [{ ...zero, user: 9 }], seconds: 1 }, 'darwin');
    expect(values).toMatchObject({ 'cpu.busy': null, 'cpu.0.busy': null, 'cpu.cores': 1 });
  });
});

describe('memory', () => {
  const defaults = { total: 16 * GIB, buffcache: 0, compressed: null, swaptotal: 0, swapused: 0 };

  it('does not count a Mac’s cache as used', () => {
    const mac = { ...defaults, available: 10 * GIB, buffcache: 9 * GIB, compressed: GIB };
    expect(memoryValues({ ...mac, swaptotal: 2 * GIB }, 'darwin')).toMatchObject({
      'mem.used': 6 * GIB,
      'mem.cache': 9 * GIB,
      'mem.swapUsed': 0,
    });
  });

  it('leaves unknown what Windows does not say', () => {
    expect(memoryValues({ ...defaults, available: 4 * GIB }, 'win32')).toMatchObject({
      'mem.used': 12 * GIB,
      'mem.cache': null,
      'mem.swapUsed': null,
    });
  });

  it.each([
    ['fails', { available: GIB / 8 }],
    ['prints nothing known', { available: 16 * GIB, buffcache: 15 * GIB, compressed: 0 }],
  ])('is unknown when vm_stat %s', (_, memory) => {
    expect(memoryValues({ ...defaults, ...memory }, 'darwin')).toMatchObject({
      'mem.total': 16 * GIB,
      'mem.used': null,
      'mem.available': null,
      'mem.cache': null,
    });
  });
});

describe('disks', () => {
  const drive = { name: '0 C: D:', device: '\\\\.\\PHYSICALDRIVE0', busyPercent: null };
  const silent = { ...drive, rx: 0, wx: 0, rIO: 0, wIO: 0 };
  const working = { ...drive, rx: 5000, wx: 700, rIO: 50, wIO: 7 };
  const between = (before: DiskCounters, after: DiskCounters) =>
    diskValues({
      before: disksById({ disks: [before] }),
      after: disksById({ disks: [after] }),
      seconds: 2,
    });

  it('divides by measured time', () => {
    expect(between(working, { ...working, rx: 9000, rIO: 60, busyPercent: 35 })).toEqual({
      'disk.read': 2000,
      'disk.write': 0,
      'disk.disk0.read': 2000,
      'disk.disk0.write': 0,
      'disk.disk0.readOps': 5,
      'disk.disk0.writeOps': 0,
      'disk.disk0.busy': 35,
    });
  });

  it('gives neither a zero nor a spike around a silent default', () => {
    expect(between(silent, silent)['disk.read']).toBeNull();
    expect(between(working, silent)['disk.read']).toBeNull();
    expect(between(silent, working)['disk.read']).toBeNull();
    expect(() => disksById({ disks: [] })).toThrow('no counters');
  });

  it('adds up the volumes of a Windows drive', () => {
    const block = { device: drive.device, model: '', physical: 'Local' };
    const volumes: Volumes = {
      blocks: [
        { ...block, name: 'C:', mount: 'C:' },
        { ...block, name: 'D:', mount: 'D:' },
        { ...block, name: 'Z:', mount: 'Z:', device: '' },
      ],
      fileSystems: ['C:', 'D:', 'Z:'].map((mount) => ({
        fs: mount,
        mount,
        type: 'NTFS',
        size: 100,
        available: 30,
      })),
    };
    const disk = describeDisk('disk0', volumes, 'win32');
    expect(disk).toEqual({ id: 'disk0', model: null, kind: null, mountPoints: ['C:', 'D:'] });
    expect(spaceValues(disk, volumes)).toEqual({ 'disk.disk0.size': 200, 'disk.disk0.free': 60 });
  });

  it('counts an APFS container once', () => {
    const block = { device: '/dev/disk0', model: 'APPLE SSD', physical: 'SSD' };
    const mounts = { '/dev/disk3s1': '/', '/dev/disk3s5': '/System/Volumes/Data' };
    const volumes: Volumes = {
      blocks: Object.entries({ '/dev/disk0': '', ...mounts }).map(([name, mount]) => ({
        ...block,
        name,
        mount,
      })),
      fileSystems: Object.entries(mounts).map(([fs, mount]) => ({
        fs,
        mount,
        type: 'APFS',
        size: 500,
        available: 120,
      })),
    };
    const disk = describeDisk('disk0', volumes, 'darwin');
    expect(disk).toMatchObject({ model: 'APPLE SSD', kind: 'ssd' });
    expect(spaceValues(disk, volumes)).toEqual({ 'disk.disk0.size': 500, 'disk.disk0.free': 120 });
    expect(spaceValues(describeDisk('disk4', volumes, 'darwin'), volumes)).toEqual({
      'disk.disk4.size': null,
      'disk.disk4.free': null,
    });
  });
});

describe('network', () => {
  const wifi = (rx_bytes: number, tx_bytes: number) =>
    new Map([['Wi-Fi', { iface: 'Wi-Fi', rx_bytes, tx_bytes }]]);

  it('gives rates, and none for a counter that was reset', () => {
    expect(networkValues({ before: wifi(100, 900), after: wifi(500, 10), seconds: 2 })).toEqual({
      'net.Wi-Fi.receive': 200,
      'net.Wi-Fi.send': null,
      'net.receive': 200,
      'net.send': null,
    });
  });
});

describe('fresh', () => {
  it('waits out the library’s cache, even for callers that overlap', async () => {
    const ask = fresh(() => Promise.resolve(performance.now()), new AbortController().signal);
    const [first, second] = await Promise.all([ask(), ask()]);
    expect(second.value - first.atMs).toBeGreaterThanOrEqual(500);
  });

  it('goes on after a failure, and asks nothing once closed', async () => {
    const closing = new AbortController();
    const call = vi.fn().mockRejectedValueOnce(new Error('broken')).mockResolvedValue(7);
    const ask = fresh(call, closing.signal);
    await expect(ask()).rejects.toThrow('broken');
    expect((await ask()).value).toBe(7);
    const waiting = ask();
    closing.abort();
    await expect(waiting).rejects.toThrow('aborted');
    expect(call).toHaveBeenCalledTimes(2);
  });
});
