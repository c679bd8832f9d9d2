import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { DRIVER_HUNG, NO_DEVICES, READER_CRASHED } from '../../core/gpu/nvml-status';
import { superviseNvml, type LaunchNvmlReader } from './nvml-supervisor';
import type { GpuReport } from './report';

const READING: GpuReport = { type: 'reading', gpus: [], fault: null };
const HOUR_MS = 3_600_000;

type Reader = Parameters<LaunchNvmlReader>[0] & { reads: number; killed: boolean };

function supervise(answer: (reader: Reader) => void, intervalMs = 1000) {
  const readers: Reader[] = [];
  const reports: GpuReport[] = [];
  const supervisor = superviseNvml({
    intervalMs,
    onReport: (report) => reports.push(report),
    launch(events) {
      const reader = { ...events, reads: 0, killed: false };
      readers.push(reader);
      return {
        send() {
          reader.reads++;
          setTimeout(() => answer(reader));
        },
        kill: () => (reader.killed = true),
      };
    },
  });
  return { supervisor, readers, reports };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('polls between once and four times a second, whatever the interval', () => {
  const { supervisor, reports } = supervise((reader) => reader.onMessage(READING), 100);
  vi.advanceTimersByTime(9900);
  expect(reports.splice(0)).toHaveLength(40);
  supervisor.setInterval(10_000);
  vi.advanceTimersByTime(10_000);
  expect(reports).toHaveLength(10);
});

it('gives a slow first read time, and a hung reader no company until it has died', () => {
  const { readers, reports } = supervise(() => {});
  vi.advanceTimersByTime(20_000);
  expect(reports).toEqual([]);
  vi.advanceTimersByTime(HOUR_MS);
  expect(readers).toMatchObject([{ killed: true, reads: 1 }]);

  readers[0]?.onMessage(READING);
  expect(reports.at(-1)).toEqual({ type: 'fault', fault: DRIVER_HUNG });
  readers[0]?.onExit();
  vi.advanceTimersByTime(1000);
  expect(readers).toHaveLength(2);
});

it('backs off from a reader that keeps crashing, even after a reading', () => {
  const { readers, reports } = supervise((reader) =>
    reader.reads === 1 ? reader.onMessage(READING) : reader.onExit(),
  );
  vi.advanceTimersByTime(HOUR_MS);
  expect(readers).toHaveLength(20);
  expect(reports.at(-1)).toEqual({ type: 'fault', fault: READER_CRASHED });
});

it('never starts another reader where there is no GPU, but keeps saying why', () => {
  const { readers, reports } = supervise((reader) => {
    reader.onMessage({ type: 'fault', fault: NO_DEVICES });
    reader.onExit();
  });
  vi.advanceTimersByTime(HOUR_MS);
  expect(readers).toMatchObject([{ killed: true }]);
  expect(reports.length).toBeGreaterThan(100);
  expect(reports.at(-1)).toEqual({ type: 'fault', fault: NO_DEVICES });
});

it('leaves no reader and no timer once stopped', () => {
  const { supervisor, readers, reports } = supervise((reader) => reader.onMessage(READING));
  vi.advanceTimersByTime(500);
  supervisor.stop();
  readers[0]?.onExit();
  expect(readers).toMatchObject([{ killed: true }]);
  expect(reports).toEqual([READING]);
  expect(vi.getTimerCount()).toBe(0);
});
