import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MAX_SPAN_MS, MIN_SPAN_MS, panned, rangeOf, timeAt, zoomed, covering } from './viewport';

const recorded = { from: 1_000_000, to: 1_600_000 };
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
    expect(panned(live, -1, { from: 0, to: 3000 }).end).toBe(3000);
  });
});

describe('zooming', () => {
  it('keeps the time under the anchor still', () => {
    const next = zoomed(paused, 0.5, 0.25, recorded);
    expect(next.spanMs).toBe(30_000);
    expect(timeAt(rangeOf(next, recorded), 0.25)).toBe(1_255_000);
  });

  it('uses the centre while paused, and stays live while live', () => {
    expect(zoomed(paused, 2, null, recorded)).toEqual({ spanMs: 120_000, end: 1_330_000 });
    expect(zoomed(live, 0.5, null, recorded)).toEqual({ spanMs: 30_000, end: null });
    expect(zoomed(live, 2, 0.3, recorded)).toEqual({ spanMs: 120_000, end: null });
  });

  it('keeps the span within bounds', () => {
    expect(zoomed(live, 1e-9, null, recorded).spanMs).toBe(MIN_SPAN_MS);
    expect(zoomed(live, 1e9, null, recorded).spanMs).toBe(MAX_SPAN_MS);
  });
});

it('covers any recorded range, and neither pauses nor resumes to do so', () => {
  const recorded = { from: 0, to: 7_200_000 };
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
