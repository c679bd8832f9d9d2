import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { JOB } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import type { Row } from '../../shared/history';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import { summarise } from '../recording/summary';
import { memoryArchive } from './memory-archive';

vi.setConfig({ testTimeout: 60_000 });

const GAP = { from: 20_000_000, to: 20_005_000 };
const rows = Array.from({ length: 40_000 }, (_, at): Row => ({
  start: at * 1000,
  end: (at + 1) * 1000,
  job: at < 30_000 ? JOB : null,
  mean: Float64Array.of(at === 12_345 ? 100 : at % 7),
})).filter(({ start }) => start < GAP.from || start >= GAP.to);
const marks = [500, 1_024_000, 39_999_999].map((time) => ({
  kind: 'mark' as const,
  time,
  text: 'a',
}));
const archive = memoryArchive({
  history: { columns: ['cpu.busy'], rows, events: marks },
  machine: UNKNOWN_MACHINE,
  health: {},
});

it('keeps the mean, the spike and the gap of any range, in about the rows asked for', () => {
  const time = fc.integer({ min: -1e6, max: 41e6 });
  fc.assert(
    fc.property(time, time, (a, b) => {
      const range = { from: Math.min(a, b), to: Math.max(a, b) + 1 };
      const inside = rows.filter(({ start, end }) => end > range.from && start < range.to);
      const outline = archive.outline(range, 200).recording;
      const { length } = outline.rowsIn(ALL_TIME);
      expect(length).toBeLessThanOrEqual(400);
      expect(length).toBeGreaterThanOrEqual(Math.min(100, inside.length));
      for (const recording of [outline, archive.read(range).recording]) {
        const { mean, max } = summarise(recording.samples('cpu.busy', recording.rowsIn(range)));
        const exact = summarise(recording.samples('cpu.busy', inside));
        expect(mean ?? -1).toBeCloseTo(exact.mean ?? -1);
        expect(max).toBe(exact.max);
        expect(recording.rowAt(GAP.from + 2000)).toBeNull();
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('reads the earlier life of the range’s job, and outlines the range alone', () => {
  const range = { from: 9e6, to: 9.1e6 };
  expect(archive.read(range).recording.span).toEqual({ from: 0, to: 9.1e6 });
  expect(archive.outline(range, 200).recording.span).toEqual(range);
});

it('hands out every sample and event once', () => {
  const pieces = [...archive.samples(ALL_TIME)];
  expect(pieces.flatMap((piece) => piece.rows).every((row, at) => row === rows[at])).toBe(true);
  expect(pieces.reduce((sum, piece) => sum + piece.rows.length, 0)).toBe(rows.length);
  expect(pieces.flatMap(({ events }) => events)).toEqual(marks);
});
