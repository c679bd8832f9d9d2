import { expect, it } from 'vitest';
import { deviceFault, DRIVER_HUNG, Status } from '../../core/gpu/nvml-status';
import type { GpuFigures, GpuReading } from '../../core/gpu/reading';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Draft } from '../source';
import { GpuCollector } from './collector';

function reading(id: string, busy: number | null, memUsed = 10): GpuReading {
  return {
    gpu: { id, name: 'T4', driver: '590' },
    figures: { busy, memUsed, memTotal: 100 } as GpuFigures,
    uses: [{ gpu: id, driverPid: 7, compute: true, memoryBytes: memUsed, busyPercent: busy }],
  };
}

function collectorOf(...rounds: GpuReading[][]): GpuCollector {
  const collector = new GpuCollector();
  for (const gpus of rounds) collector.accept({ type: 'reading', gpus, fault: null });
  return collector;
}

function newDraft(laterMs = 0): Draft {
  return {
    nowMs: performance.now() + laterMs,
    values: {},
    machine: { ...UNKNOWN_MACHINE },
    gpuUse: null,
  };
}

it('is starting until the first report', () => {
  expect(() => collectorOf().collect(newDraft())).toThrow(
    expect.objectContaining({ state: 'starting' }),
  );
});

it('averages only the GPUs that report being busy, and adds up their memory', () => {
  const draft = newDraft();
  collectorOf([reading('0', 90), reading('1', null), reading('2', 30)]).collect(draft);
  expect(draft.values).toMatchObject({
    'gpu.busy': 60,
    'gpu.memUsed': 30,
    'gpu.memTotal': 300,
    'gpu.1.busy': null,
  });
  expect(draft.gpuUse).toHaveLength(3);
});

it('averages shares of time over a long frame, but takes the latest level', () => {
  const collector = collectorOf([reading('0', 100, 10)], [reading('0', 20, 50)]);
  const [long, next] = [newDraft(), newDraft()];
  collector.collect(long);
  collector.collect(next);
  expect(long.values).toMatchObject({ 'gpu.0.busy': 60, 'gpu.0.memUsed': 50 });
  expect(long.gpuUse).toMatchObject([{ busyPercent: 60, memoryBytes: 50 }]);
  expect(next.values['gpu.0.busy']).toBe(20);
});

it('keeps the same list of GPUs while it is unchanged', () => {
  const draft = newDraft();
  collectorOf([reading('0', 1)]).collect(draft);
  const { gpus } = draft.machine;
  collectorOf([reading('0', 2)]).collect(draft);
  expect(draft.machine.gpus).toBe(gpus);
  expect(gpus).toEqual([{ id: '0', name: 'T4', driver: '590' }]);
});

it('writes nothing from a stale reading', () => {
  const collector = collectorOf([reading('0', 99)]);
  const draft = newDraft(60_000);
  expect(() => collector.collect(draft)).toThrow(DRIVER_HUNG.reason);
  expect(draft).toMatchObject({ gpuUse: null });
  expect(draft.values).toEqual({});
});

it('writes the other GPUs before it reports a lost one', () => {
  const collector = collectorOf();
  const gpus = [{ ...reading('0', 0), figures: null, uses: null }, reading('1', 80)];
  collector.accept({ type: 'reading', gpus, fault: deviceFault(Status.gpuLost, '0') });
  const draft = newDraft();
  expect(() => collector.collect(draft)).toThrow('GPU 0 has fallen off the bus');
  expect(draft.values).toMatchObject({ 'gpu.busy': 80, 'gpu.1.busy': 80 });
  expect(draft.values['gpu.0.busy']).toBeUndefined();
  expect(draft.machine.gpus).toHaveLength(2);
});
