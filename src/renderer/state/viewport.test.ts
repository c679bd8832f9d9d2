import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  contains,
  covering,
  fitting,
  lengthOf,
  panned,
  rangeOf,
  resized,
  timeAt,
  WEEK_MS,
  WHOLE,
  type Viewport,
} from './viewport';

const recorded = { from: 1_000_000, to: 1_600_000, leastSpanMs: 1000, tight: false };
const file = { ...recorded, tight: true };
const live = { spanMs: 60_000, end: null };
const paused = { spanMs: 60_000, end: 1_300_000 };

describe('panning', () => {
  it('leaves live for the past', () => {
    expect(panned(live, -0.5, recorded)).toEqual({ spanMs: 60_000, end: 1_570_000 });
  });

  it('stops at the newest frame, and with the start still in view', () => {
    expect(panned(paused, 100, recorded).end).toBe(recorded.to);
    expect(panned(paused, -100, recorded).end).toBe(1_012_000);
  });

  it('never passes the end of a recording shorter than the view', () => {
    expect(panned(live, -1, { ...recorded, from: 0, to: 3000 }).end).toBe(3000);
  });
});

describe('zooming', () => {
  it('keeps the time under the anchor still', () => {
    const next = resized(paused, 30_000, 0.25, recorded);
    expect(next.spanMs).toBe(30_000);
    expect(timeAt(rangeOf(next, recorded), 0.25)).toBe(1_255_000);
  });

  it('uses the centre while paused, and stays live while live', () => {
    expect(resized(paused, 120_000, null, recorded)).toEqual({ spanMs: 120_000, end: 1_330_000 });
    expect(resized(live, 30_000, null, recorded)).toEqual({ spanMs: 30_000, end: null });
    expect(resized(live, 120_000, 0.3, recorded)).toEqual({ spanMs: 120_000, end: null });
  });

  it('goes from one sample to a week', () => {
    expect(resized(live, 1, null, recorded).spanMs).toBe(1000);
    expect(resized(live, 1e12, null, recorded).spanMs).toBe(WEEK_MS);
  });
});

it('covers any recorded range, and neither pauses nor resumes to do so', () => {
  const recorded = { ...file, from: 0, to: 7_200_000, tight: false };
  const time = fc.integer({ min: recorded.from, max: recorded.to });
  fc.assert(
    fc.property(time, time, fc.option(time), (a, b, end) => {
      const wanted = { from: Math.min(a, b), to: Math.max(a, b) };
      const viewport = covering({ spanMs: 60_000, end }, wanted, recorded);
      const { from, to } = rangeOf(viewport, recorded);
      expect([from <= wanted.from, to >= wanted.to, viewport.end === null]).toEqual([
        true,
        true,
        end === null,
      ]);
    }),
    { seed: 1 },
  );
});

describe('in a file', () => {
  it('zooms out to the whole, which grows with it', () => {
    const viewport = resized(paused, 1e7, 0.3, file);
    expect(rangeOf(viewport, { ...file, to: 2_000_000 })).toEqual({
      from: file.from,
      to: 2_000_000,
    });
  });

  it('zooms into the middle of the whole', () => {
    expect(resized(WHOLE, 100_000, null, file)).toEqual({ spanMs: 100_000, end: 1_350_000 });
  });

  it('never leaves it, whatever the moves', () => {
    const whole = (min: number, max: number) => fc.integer({ min, max });
    const move = fc.oneof(
      whole(-30, 30).map((tenths) => (from: Viewport) => panned(from, tenths / 10, file)),
      whole(0, 1e6).map((spanMs) => (from: Viewport) => resized(from, spanMs, 0.25, file)),
      whole(0, 2e6).map((from) => () => fitting({ from, to: from + 5000 }, file)),
    );
    fc.assert(
      fc.property(fc.array(move), (moves) => {
        const range = rangeOf(
          moves.reduce((viewport, next) => next(viewport), WHOLE),
          file,
        );
        expect(contains({ from: file.from - 1e-6, to: file.to }, range)).toBe(true);
        expect(lengthOf(range)).toBeGreaterThan(file.leastSpanMs - 1e-6);
      }),
      { seed: 1 },
    );
  });
});
