// The Windows and macOS source, run for real on Linux and compared with /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { hostname, networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openPortableSource } from '../src/node/portable/source';
import { CollectorFault, type Draft, type Source } from '../src/node/source';
import { UNKNOWN_MACHINE } from '../src/shared/machine';
import { recordJson } from './support/cli';

const PATIENCE = { timeout: 30_000, interval: 250 };
const MIB = 2 ** 20;

async function open() {
  const source = await openPortableSource();
  onTestFinished(() => source.close());
  const machine = { ...UNKNOWN_MACHINE };
  function frame(): Draft {
    const draft = { nowMs: performance.now(), values: {}, machine, gpuUse: null };
    for (const collector of source.collectors) {
      try {
        collector.collect(draft);
      } catch (error) {
        if (!(error instanceof CollectorFault)) throw error;
      }
    }
    return draft;
  }
  function until(check: (draft: Draft) => unknown): Promise<Draft> {
    return vi.waitFor(() => [frame()].find(check) ?? expect.fail('Not yet'), PATIENCE);
  }
  return { source, frame, until };
}

function start(script: string, ...args: string[]) {
  const child = spawn(process.execPath, ['-e', script, '--', ...args], { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

function nextReading(source: Source, pid: number | undefined, afterMs: number) {
  return vi.waitFor(() => {
    const request = { nowMs: performance.now(), watched: new Set<number>(), thorough: true };
    const found = source.processes.scan(request).find((reading) => reading.pid === pid);
    return found && found.atMs > afterMs ? found : expect.fail('Not listed yet');
  }, PATIENCE);
}

function cpuSecondsOf(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

function meminfo(key: string): number {
  const line = new RegExp(`^${key}: +(\\d+)`, 'm').exec(readFileSync('/proc/meminfo', 'utf8'));
  return Number(line?.[1]) * 1024;
}

describe.runIf(process.platform === 'linux')('the portable source', () => {
  it('describes the machine, and reads CPU and memory as /proc does', async () => {
    start('for(;;);');
    const { frame, until } = await open();
    expect(frame().values).toMatchObject({ 'cpu.busy': null });

    const cores = readFileSync('/proc/stat', 'utf8').match(/^cpu\d/gm)!.length;
    const { values, machine } = await until(
      ({ values }) =>
        (values['cpu.busy']! / 100) * cores > 0.5 &&
        Math.abs(values['mem.available']! / meminfo('MemAvailable') - 1) < 0.05,
    );
    expect(machine.hostname).toBe(hostname());
    expect(machine.cores).toHaveLength(cores);
    expect(values['cpu.cores']).toBe(cores);
    expect(values['cpu.user']! + values['cpu.system']!).toBeCloseTo(values['cpu.busy']!);
    expect(values['mem.total']).toBe(meminfo('MemTotal'));
    expect(values['mem.used']! + values['mem.available']!).toBe(meminfo('MemTotal'));
  });

  it('sees writes to a disk, and its size', async ({ skip }) => {
    const folder = mkdtempSync(join(tmpdir(), 'portable-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const mount = readFileSync('/proc/mounts', 'utf8')
      .split('\n')
      .map((line) => line.split(' '))
      .findLast(([, point]) => point && join(folder, '/').startsWith(join(point, '/')));
    skip(!/^\/dev\/(sd|vd|xvd|nvme)/.test(mount?.[0] ?? ''), 'no plain disk under the temp folder');

    const { until } = await open();
    const { values, machine } = await until(({ values, machine }) => {
      writeFileSync(join(folder, 'data'), Buffer.alloc(4 * MIB, 1), { flush: true });
      return values['disk.write']! > MIB && machine.disks.some((d) => d.mountPoints.length > 0);
    });
    const { blocks, bsize } = statfsSync(folder);
    const disk = machine.disks.find(({ mountPoints }) => mountPoints.includes(mount![1]!));
    expect(values[`disk.${disk?.id}.write`]).toBeGreaterThan(0);
    expect(values[`disk.${disk?.id}.size`]).toBeGreaterThanOrEqual(blocks * bsize);
  });

  it('lists the connected interfaces and their rates', async ({ skip }) => {
    const connected = Object.entries(networkInterfaces())
      .filter(([, addresses]) => addresses?.some(({ internal }) => !internal))
      .map(([name]) => name);
    skip(connected.length === 0, 'no network');
    const { until } = await open();
    const { machine } = await until(({ values }) => values['net.receive'] != null);
    expect(machine.interfaces.toSorted()).toEqual(connected.toSorted());
  });

  it('follows a busy process under one identity until it ends', async () => {
    const child = start('for(;;);', '--device', 'cuda:0');
    const { source } = await open();
    const first = await nextReading(source, child.pid, 0);
    expect(first).toMatchObject({
      parentPid: process.pid,
      argv: [process.execPath, '-e', 'for(;;);', '--', '--device', 'cuda:0'],
      own: true,
      kernel: false,
    });
    expect(first.residentBytes).toBeGreaterThan(10 * MIB);

    const atLeast = cpuSecondsOf(child.pid);
    // The look in flight may have begun before that figure was taken.
    const second = await nextReading(source, child.pid, performance.now());
    const third = await nextReading(source, child.pid, second.atMs);
    expect(third.cpuSeconds).toBeGreaterThanOrEqual(atLeast);
    expect(third.cpuSeconds).toBeLessThanOrEqual(cpuSecondsOf(child.pid));
    expect([second.startTime, third.startTime]).toEqual([first.startTime, first.startTime]);

    const other = await open();
    expect(await other.source.processes.startTimeOf(first.pid)).toBe(first.startTime);
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(await source.processes.startTimeOf(first.pid)).toBeNull();
  });

  it('records a job through the command line', async () => {
    const { pid } = start('const held = Buffer.alloc(200 * 2 ** 20, 1); while (held);');
    const { job, metrics } = await recordJson(['--duration', '6s', '--pid', `${pid}`], {
      env: { STALLWATCH_PORTABLE: '1' },
    });
    expect(job?.pid).toBe(pid);
    expect(metrics['job.cpu']?.mean).toBeGreaterThan(0.05);
    expect(metrics['job.cpu']?.mean).toBeLessThan(1.5);
    expect(metrics['job.mem']?.max).toBeGreaterThan(200 * MIB);
    expect(metrics['job.memLimit']?.max).toBe(meminfo('MemTotal'));
    expect(metrics['job.memAvailable']?.max).toBeGreaterThan(0);
    expect(metrics['job.cpuLimit']).toEqual(metrics['cpu.cores']);
    expect(metrics['cpu.iowait']).toBeUndefined();
  });

  it('leaves no process of its own running once closed', async () => {
    const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8');
    const { source, until } = await open();
    await until(({ values }) => values['mem.total']);
    await nextReading(source, process.pid, 0);
    source.close();
    await expect.poll(children, PATIENCE).toBe('');
  });
});
