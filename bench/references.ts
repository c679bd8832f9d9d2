// What the standard tools read over a window, under Stallwatch's metric ids and in its units.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { mean, sum } from 'simple-statistics';
import type { MetricId } from '../src/shared/metrics';

export type Reference = Partial<Record<MetricId, number>>;

export async function output(command: string, args: (string | number)[]): Promise<string> {
  const env = { ...process.env, LC_ALL: 'C' };
  return (await promisify(execFile)(command, args.map(String), { env })).stdout;
}

async function sysstat(command: string, args: string[], seconds: number) {
  const json = await output(command, [...args, '-o', 'JSON', seconds, 1]);
  return JSON.parse(json).sysstat.hosts[0].statistics[0];
}

export async function mpstat(seconds: number): Promise<Reference> {
  const [all] = (await sysstat('mpstat', [], seconds))['cpu-load'];
  return {
    'cpu.busy': 100 - all.idle - all.iowait - all.steal,
    'cpu.user': all.usr + all.nice + all.guest + all.gnice,
    'cpu.system': all.sys + all.irq + all.soft,
    'cpu.iowait': all.iowait,
  };
}

type IostatDisk = { disk_device: string } & Record<
  'r/s' | 'w/s' | 'rkB/s' | 'wkB/s' | 'r_await' | 'w_await' | 'aqu-sz' | 'util',
  number
>;

/** For the disk that read the most. */
export async function iostat(seconds: number): Promise<Reference> {
  const disks: IostatDisk[] = (await sysstat('iostat', ['-dxky'], seconds)).disk;
  const [disk] = disks
    .filter(({ disk_device }) => !/^(dm-|md|loop)/.test(disk_device))
    .sort((a, b) => b['rkB/s'] - a['rkB/s']);
  if (!disk) throw new Error('iostat lists no disk on this machine.');
  const id = disk.disk_device;
  const waitedMs = disk['r/s'] * disk.r_await + disk['w/s'] * disk.w_await;
  return {
    [`disk.${id}.read`]: disk['rkB/s'] * 1024,
    [`disk.${id}.write`]: disk['wkB/s'] * 1024,
    [`disk.${id}.readOps`]: disk['r/s'],
    [`disk.${id}.writeOps`]: disk['w/s'],
    [`disk.${id}.latency`]: waitedMs / (disk['r/s'] + disk['w/s']),
    [`disk.${id}.queue`]: disk['aqu-sz'],
    [`disk.${id}.busy`]: disk.util,
  };
}

export async function pidstat(seconds: number, pids: number[]): Promise<Reference> {
  const text = await output('pidstat', ['-udhH', '-p', pids.join(','), seconds, 1]);
  const [header = [], ...rows] = text
    .slice(text.indexOf('# Time') + 2)
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const total = (column: string) => sum(rows.map((row) => Number(row[header.indexOf(column)])));
  return {
    'job.cpu': total('%CPU') / 100,
    'job.read': total('kB_rd/s') * 1024,
    'job.write': total('kB_wr/s') * 1024,
  };
}

export async function free(seconds: number): Promise<Reference> {
  const rows: string[][] = [];
  while (rows.length < seconds) {
    await sleep(1000);
    rows.push((await output('free', ['-b'])).split('\n')[1]?.split(/\s+/) ?? []);
  }
  const column = (index: number) => mean(rows.map((row) => Number(row[index])));
  const [total, cache, available] = [column(1), column(5), column(6)];
  return {
    'mem.total': total,
    // The `used` column since procps 4.0.1. Before that it was total less free, buffers and cache.
    'mem.used': total - available,
    'mem.cache': cache,
    'mem.available': available,
  };
}
