// The built reader process, through koffi, against the stand-in library.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DIST, ROOT } from '../scripts/paths.mjs';
import { forkChild } from '../src/node/fork-child';
import { GpuCollector } from '../src/node/gpu/collector';
import { superviseNvml } from '../src/node/gpu/nvml-supervisor';
import type { CollectorFault, Draft } from '../src/node/source';
import { UNKNOWN_MACHINE, type Health } from '../src/shared/machine';
import { METRICS } from '../src/shared/metrics';
import { createStandInNvml, type Failure, type StandInState } from './support/nvml';

const READER = join(DIST, 'nvml-reader.cjs');
const CAPTURES = join(ROOT, '../shared/captures/nvidia-smi');
const MIB = 2 ** 20;
const GIB = 2 ** 30;
const PATIENCE = { timeout: 30_000, interval: 20 };

type Look = Draft & { health: Health };

function standIn(state: StandInState) {
  const nvml = createStandInNvml(state);
  vi.stubEnv('LD_LIBRARY_PATH', nvml.env.LD_LIBRARY_PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    nvml.dispose();
  });
  return nvml;
}

/** Runs the reader. `until` gives the first frame, from now on, that passes a check. */
function watch() {
  const collector = new GpuCollector();
  const machine = { ...UNKNOWN_MACHINE };
  const looks: Look[] = [];
  const supervisor = superviseNvml({
    launch: forkChild(READER),
    intervalMs: 100,
    onReport(report) {
      collector.accept(report);
      const draft: Draft = { nowMs: performance.now(), values: {}, machine, gpuUse: null };
      let health: Health = { state: 'ok', reason: null };
      try {
        collector.collect(draft);
      } catch (error) {
        const { state, message } = error as CollectorFault;
        health = { state, reason: message };
      }
      looks.push({ ...draft, health });
    },
  });
  onTestFinished(() => supervisor.stop());
  function until(check: (look: Look) => unknown = () => true): Promise<Look> {
    const from = looks.length;
    return vi.waitFor(
      () => looks.slice(from).find(check) ?? expect.fail(JSON.stringify(looks.at(-1))),
      PATIENCE,
    );
  }
  return { until, looks, supervisor };
}

function firstLook(state: StandInState): Promise<Look> {
  standIn(state);
  return watch().until();
}

function isRunning(pid: number | undefined): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const ended = (pid: number | undefined) => vi.waitUntil(() => pid && !isRunning(pid), PATIENCE);

describe.runIf(process.platform === 'linux')('NVML', () => {
  it('reads every GPU metric in its own unit, and follows changes', async () => {
    const gpu = {
      busyPercent: 97,
      usedBytes: 20 * GIB,
      celsius: 59,
      milliwatts: 631_950,
      clockReasons: 0x24,
      pcieSendPerSecond: 0,
      pcieReceivePerSecond: 9e9,
      processes: [
        { pid: 11, memoryBytes: 19 * GIB, busyPercent: 95 },
        { pid: 12, memoryBytes: null },
        { pid: 13, memoryBytes: GIB, kind: 'graphics' as const },
      ],
    };
    const nvml = standIn({ gpus: [gpu] });
    const { until } = watch();
    const look = await until(({ values }) => Math.abs(values['gpu.0.pcieReceive']! - 9e9) < 1e8);

    expect(look.health.state).toBe('ok');
    expect(look.machine.gpus).toEqual([
      { id: '0', name: 'NVIDIA H100 80GB HBM3', driver: '590.48.01' },
    ]);
    expect(look.values).toMatchObject({
      'gpu.0.busy': 97,
      'gpu.0.memUsed': 20 * GIB,
      'gpu.0.memTotal': 81_559 * MIB,
      'gpu.0.power': 631.95,
      'gpu.0.powerLimit': 700,
      'gpu.0.temperature': 59,
      'gpu.0.clock': 1755e6,
      'gpu.0.clockMax': 1980e6,
      'gpu.0.memClock': 2619e6,
      'gpu.0.throttlePower': 100,
      'gpu.0.throttleThermal': 100,
      'gpu.0.throttleHardware': 0,
      'gpu.0.pcieSend': 0,
      'gpu.0.pcieGeneration': 5,
      'gpu.0.pcieWidth': 16,
      'gpu.0.processes': 2,
    });
    const declared = Object.keys(METRICS).filter((id) => id.startsWith('gpu.'));
    expect(Object.keys(look.values).sort()).toEqual(
      declared.map((id) => id.replace('*', '0')).sort(),
    );
    expect(look.gpuUse).toEqual([
      { gpu: '0', driverPid: 11, compute: true, memoryBytes: 19 * GIB, busyPercent: 95 },
      { gpu: '0', driverPid: 12, compute: true, memoryBytes: null, busyPercent: 0 },
      { gpu: '0', driverPid: 13, compute: false, memoryBytes: GIB, busyPercent: 0 },
    ]);
    expect(nvml.callers('pcieThroughput')).toEqual([]);

    nvml.update({ gpus: [{ ...gpu, busyPercent: 12 }] });
    await until(({ values }) => values['gpu.busy'] === 12);
  });

  it('reads eight GPUs', async () => {
    const gpus = Array.from({ length: 8 }, (_, id) => ({ busyPercent: id * 10, usedBytes: GIB }));
    const { values, machine } = await firstLook({ gpus });
    expect(machine.gpus.map(({ id }) => values[`gpu.${id}.busy`])).toEqual([
      0, 10, 20, 30, 40, 50, 60, 70,
    ]);
    expect(values).toMatchObject({ 'gpu.busy': 35, 'gpu.memUsed': 8 * GIB });
  });

  it('leaves unknown what a GPU does not support', async () => {
    const { values, gpuUse, health } = await firstLook({
      gpus: [
        {
          busyPercent: 0xffffffff,
          totalBytes: null,
          milliwatts: 'error 999',
          clockReasons: null,
          processes: null,
        },
      ],
    });
    expect(health.state).toBe('ok');
    expect(gpuUse).toBeNull();
    expect(values).toMatchObject({
      'gpu.busy': null,
      'gpu.memUsed': null,
      'gpu.0.power': null,
      'gpu.0.throttleThermal': null,
      'gpu.0.processes': null,
      'gpu.0.temperature': 35,
    });
  });

  it('does not call a process idle where use by process is not measured', async () => {
    const processes = [{ pid: 11, memoryBytes: GIB }];
    const { gpuUse } = await firstLook({ gpus: [{ processes, processSamples: null }] });
    expect(gpuUse).toMatchObject([{ driverPid: 11, busyPercent: null }]);
  });

  it.each([
    ['418.87', 16, 479 * MIB],
    ['470.82', 24, 479 * MIB],
    ['535.54.03', 32, 0],
    ['550.54', 24, 0],
  ])('reads driver %s, with its %i-byte process entries', async (driver, _, reserved) => {
    const processes = [
      { pid: 1111, memoryBytes: GIB },
      { pid: 2222, memoryBytes: 2 * GIB },
    ];
    const { values, gpuUse } = await firstLook({ driver, gpus: [{ processes }] });
    expect(gpuUse).toMatchObject([
      { driverPid: 1111, memoryBytes: GIB },
      { driverPid: 2222, memoryBytes: 2 * GIB },
    ]);
    expect(values).toMatchObject({
      'gpu.0.memUsed': reserved,
      'gpu.0.temperature': 35,
      'gpu.0.throttlePower': 0,
    });
  });

  it('grows its buffers for many processes', async () => {
    const processes = Array.from({ length: 700 }, (_, index) => ({
      pid: index + 1,
      memoryBytes: MIB,
      busyPercent: 1,
    }));
    const { gpuUse } = await firstLook({ gpus: [{ busyPercent: 100, processes }] });
    expect(gpuUse).toMatchObject(processes.map(({ pid }) => ({ driverPid: pid, busyPercent: 1 })));
  });

  it.each([
    ['there are no counters', { driver: '550.54' }, {}],
    ['the counters wrap', {}, { pcieCounterWrapsAt: 2 ** 32 }],
  ])('spot-checks PCIe, rarely, where %s', async (_, driver, counters) => {
    const pcie = { pcieSendPerSecond: 2 * GIB, pcieReceivePerSecond: 20 * GIB };
    const nvml = standIn({ ...driver, gpus: [{ ...pcie, ...counters }] });
    const { until, looks } = watch();
    await until(() => looks.length >= 8);
    for (const { values } of looks) {
      expect(values).toMatchObject({ 'gpu.0.pcieSend': 2 * GIB, 'gpu.0.pcieReceive': 20 * GIB });
    }
    expect(nvml.callers('pcieThroughput').length).toBeLessThan(looks.length);
  });

  it.each<[Failure, Health['state'], RegExp]>([
    ['error 18', 'failed', /different versions.*reboot/],
    ['error 4', 'denied', /denied.*\/dev\/nvidia/],
    ['error 17', 'denied', /denied/],
    ['error 28', 'unsupported', /lists no GPU/],
    ['error 999', 'failed', /NVML error 999/],
    ['crash', 'failed', /crashed/],
  ])('explains a start that ends in %s', async (init, state, reason) => {
    const { health, values } = await firstLook({ init, gpus: [{}] });
    expect(health).toEqual({ state, reason: expect.stringMatching(reason) });
    expect(values).toEqual({});
  });

  it('explains a driver that is not loaded', async () => {
    const { health } = await firstLook({ init: 'error 9', gpus: [] });
    // Which of the two depends on this machine's own PCI bus.
    expect(health.reason).toMatch(/not loaded|has no NVIDIA GPU/);
  });

  it('explains a missing library', async () => {
    standIn({ gpus: [] }).breakLibrary();
    const { health } = await watch().until();
    expect(health).toEqual({
      state: 'unsupported',
      reason: expect.stringMatching(/install the driver|has no NVIDIA GPU/),
    });
  });

  it('ends the reader where the driver lists no GPU', async () => {
    const nvml = standIn({ gpus: [] });
    const { health } = await watch().until();
    expect(health).toEqual({ state: 'unsupported', reason: expect.stringContaining('no GPU') });
    await ended(nvml.callers('init')[0]);
  });

  it('picks a driver up once it is mended', async () => {
    const nvml = standIn({ init: 'error 18', gpus: [] });
    const { until } = watch();
    await until(({ health }) => health.state === 'failed');
    nvml.update({ gpus: [{ busyPercent: 40 }] });
    expect((await until(({ health }) => health.state === 'ok')).values['gpu.busy']).toBe(40);
  });

  it('carries on with the other GPUs when one is lost or is not ours', async () => {
    const nvml = standIn({ gpus: [{ status: 'error 4' }, {}, { busyPercent: 80 }] });
    const { until } = watch();
    expect((await until()).health.reason).toContain('Access to GPU 0');

    nvml.update({ gpus: [{ status: 'error 4' }, { status: 'error 15' }, { busyPercent: 80 }] });
    const { health, values, machine } = await until(({ health }) => health.state === 'failed');
    expect(health.reason).toContain('GPU 1 has fallen off the bus');
    expect(machine.gpus.map(({ id }) => id)).toEqual(['1', '2']);
    expect(values).toMatchObject({ 'gpu.busy': 80, 'gpu.2.busy': 80 });
    expect(values).not.toHaveProperty(['gpu.1.busy']);
  });

  it.each([
    ['hang', 'timed-out'],
    ['crash', 'failed'],
  ] as const)('replaces a reader after a %s in the driver', async (failure, state) => {
    const nvml = standIn({ gpus: [{}] });
    const { until } = watch();
    await until();
    nvml.update({ gpus: [{ celsius: failure }] });
    const { values } = await until(({ health }) => health.state === state);
    nvml.update({ gpus: [{ busyPercent: 55 }] });
    expect(values).toEqual({});

    await until(({ values }) => values['gpu.busy'] === 55);
    expect(nvml.callers('init').map(isRunning)).toEqual([false, true]);
  });

  it('ends the reader when stopped', async () => {
    const nvml = standIn({ gpus: [{}] });
    const { until, supervisor } = watch();
    await until();
    const [reader] = nvml.callers('init');
    expect(isRunning(reader)).toBe(true);
    supervisor.stop();
    await ended(reader);
  });

  it('takes even a hung reader down with a parent that is killed', async () => {
    const nvml = standIn({ init: 'hang', gpus: [] });
    const script = `child_process.fork(process.argv[1], { execArgv: [] }).send('read')`;
    const parent = spawn(process.execPath, ['-e', script, READER], { stdio: 'ignore' });
    onTestFinished(() => void parent.kill('SIGKILL'));
    const reader = await vi.waitUntil(() => nvml.callers('hang')[0], PATIENCE);
    expect(isRunning(reader)).toBe(true);
    parent.kill('SIGKILL');
    await ended(reader);
  });

  it.skipIf(!existsSync(CAPTURES))('gives the figures expected of captured cards', async () => {
    const cards = readdirSync(CAPTURES).filter((card) => !card.startsWith('stream'));
    const read = (card: string, file: string) => readFileSync(join(CAPTURES, card, file), 'utf8');
    const gpus = cards.map((card) => {
      const [names = [], cells = []] = read(card, 'load.query-gpu.csv')
        .split(/\r?\n/)
        .map((line) => line.split(', '));
      const cell = (name: string, scale = 1) => {
        const figure = parseFloat(cells[names.findIndex((n) => n.split(' ')[0] === name)] ?? '');
        return Number.isNaN(figure) ? null : figure * scale;
      };
      return {
        busyPercent: cell('utilization.gpu'),
        totalBytes: cell('memory.total', MIB),
        reservedBytes: cell('memory.reserved', MIB),
        usedBytes: cell('memory.used', MIB),
        milliwatts: cell('power.draw', 1000),
        limitMilliwatts: cell('enforced.power.limit', 1000),
        celsius: cell('temperature.gpu'),
        coreMHz: cell('clocks.current.sm'),
      };
    });
    const { values } = await firstLook({ gpus });

    expect(cards.length).toBeGreaterThan(0);
    cards.forEach((card, id) => {
      const metrics = read(card, 'load.expected.metrics');
      const expected = (name: string, scale = 1) => {
        const [, figure] = new RegExp(`^nvidia_smi_${name}\\{.*\\} (.+)$`, 'm').exec(metrics) ?? [];
        return figure === undefined ? null : expect.closeTo(Number(figure) * scale);
      };
      expect(values, card).toMatchObject({
        [`gpu.${id}.busy`]: expected('utilization_gpu_ratio', 100),
        [`gpu.${id}.memUsed`]: expected('memory_used_bytes'),
        [`gpu.${id}.memTotal`]: expected('memory_total_bytes'),
        [`gpu.${id}.power`]: expected('power_draw_watts'),
        [`gpu.${id}.powerLimit`]: expected('enforced_power_limit_watts'),
        [`gpu.${id}.temperature`]: expected('temperature_gpu'),
        [`gpu.${id}.clock`]: expected('clocks_current_sm_clock_hz'),
      });
    });
  });
});
