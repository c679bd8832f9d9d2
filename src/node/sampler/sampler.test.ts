import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Counters, perSecond } from '../../core/rates';
import type { Frame } from '../../shared/frame';
import { Background } from '../background';
import type { Collector, Source } from '../source';
import { isContinuous } from './clock';
import type { SamplerState } from './protocol';
import { Sampler } from './sampler';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A disk that reads 1,000 bytes a second, and `extraBytes` more while nobody is looking. */
function startSampler(intervalMs: number, others: Collector[] = []) {
  const counters = new Counters<number>();
  const run = { frames: [] as Frame[], state: {} as Partial<SamplerState>, extraBytes: 0 };
  const disk: Collector = {
    id: 'disk',
    collect({ nowMs, values }) {
      values['disk.read'] = perSecond(counters.advance(nowMs + run.extraBytes, nowMs), Number);
    },
  };
  const source = { collectors: [...others, disk] } as Source;
  new Sampler(
    source,
    null,
    { intervalMs, jobChoice: { mode: 'none' }, watchProcesses: false },
    ({ frame, state }) => {
      if (frame) run.frames.push(frame);
      Object.assign(run.state, state);
    },
  );
  return run;
}

const gapsBetween = (frames: Frame[]) =>
  frames.slice(1).filter((frame, index) => frame.time - frame.elapsedMs !== frames[index].time);

it.each([100, 1000, 10_000])('keeps a beat of %d ms after a quick first frame', (intervalMs) => {
  const { frames } = startSampler(intervalMs);
  vi.advanceTimersByTime(100 + 5 * intervalMs);
  expect(frames.map(({ elapsedMs }) => elapsedMs)).toEqual([
    100,
    ...Array<number>(5).fill(intervalMs),
  ]);
  expect(gapsBetween(frames)).toEqual([]);
});

it.each([3_600_000, -3_600_000, 600])(
  'leaves a gap and no spike when the wall clock moves by %d ms',
  (stepMs) => {
    const run = startSampler(1000);
    vi.advanceTimersByTime(2500);
    vi.setSystemTime(Date.now() + stepMs);
    run.extraBytes = 1e9;
    vi.advanceTimersByTime(3000);
    expect(gapsBetween(run.frames)).toHaveLength(1);
    expect(new Set(run.frames.map(({ values }) => values['disk.read']))).toEqual(new Set([1000]));
  },
);

it('takes a long stop for a gap, where both clocks run through it', () => {
  const after = (ms: number) =>
    isContinuous({ wallMs: 0, monotonicMs: 0 }, { wallMs: ms, monotonicMs: ms }, 1000);
  expect([after(2500), after(60_000)]).toEqual([true, false]);
});

it('loses only the figures of a collector that hangs or fails, and says why', async () => {
  const fetch = vi.fn(() => new Promise<never>(() => {}));
  const hung = new Background(fetch, { doing: 'Asking /data', everyMs: 0, deadlineMs: 2000 });
  const broken = () => {
    throw new Error('Out of order.');
  };
  const { frames, state } = startSampler(1000, [
    { id: 'space', collect: ({ nowMs }) => hung.poll(nowMs) },
    { id: 'cpu', collect: broken },
  ]);
  await vi.advanceTimersByTimeAsync(5100);
  expect(frames.map(({ values }) => values['disk.read'])).toEqual(Array(6).fill(1000));
  expect(state.health).toMatchObject({
    space: { state: 'timed-out' },
    cpu: { state: 'failed', reason: 'Out of order.' },
    disk: { state: 'ok' },
  });
  expect(fetch).toHaveBeenCalledOnce();
});
