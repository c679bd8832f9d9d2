import fc from 'fast-check';
import { expect, it } from 'vitest';
import { extend, JOB } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import { downsample } from './downsample';
import { Recording } from './recording';
import { summarise } from './summary';

const summaryOf = (recording: Recording) =>
  summarise(recording.samples('cpu.busy', recording.rowsIn(ALL_TIME)));
const add = (recording: Recording, time: number, elapsedMs: number, busy: number | null) =>
  recording.append({ time, elapsedMs, values: { 'cpu.busy': busy }, job: null });

it('weights figures by time, and leaves out what is unknown', () => {
  const recording = new Recording();
  add(recording, 100, 100, 100);
  add(recording, 10_000, 9900, 0);
  add(recording, 11_000, 1000, null);
  expect(summaryOf(recording)).toEqual({ mean: 1, min: 0, max: 100, p95: 0 });
  expect(recording.valueAt('cpu.busy', 10_500)).toBeNull();
  expect(summaryOf(new Recording())).toEqual({ mean: null, min: null, max: null, p95: null });
});

it.each([-3_600_000, 3_600_000])(
  'stays in order, with a gap, when the clock moves by %d ms',
  (stepMs) => {
    const recording = extend(new Recording(), 3, { 'cpu.busy': 5 });
    add(recording, 4000 + stepMs, 1000, 7);
    const runs = downsample(recording, 'cpu.busy', recording.span!, 1e6);
    expect(runs.map((run) => run.at(-1)?.mean)).toEqual([5, 7]);
    expect(runs[0].at(-1)!.end).toBeLessThan(runs[1][0].start);
    expect(recording.span?.to).toBe(4000 + stepMs);
  },
);

it('keeps the mean, the extremes and every gap through folding and downsampling', () => {
  const frame = fc.record({ busy: fc.nat(100), gap: fc.nat(150).map((roll) => roll === 75) });
  fc.assert(
    fc.property(fc.array(frame, { minLength: 300, maxLength: 600 }), (frames) => {
      const [whole, folded] = [new Recording(), new Recording(undefined, 64)];
      let time = 0;
      for (const { busy, gap } of frames) {
        time += gap ? 3000 : 1000;
        for (const recording of [whole, folded]) add(recording, time, 1000, busy);
      }
      const { mean, min, max } = summaryOf(whole);
      expect(folded.rowsIn(ALL_TIME).length).toBeLessThanOrEqual(64);
      expect(summaryOf(folded)).toMatchObject({ mean: expect.closeTo(mean!) as number, min, max });
      const runs = downsample(folded, 'cpu.busy', folded.span!, 10);
      expect(runs).toHaveLength(1 + frames.slice(1).filter(({ gap }) => gap).length);
      expect(Math.max(...runs.flat().map((point) => point.max))).toBe(max);
    }),
    { seed: 1, numRuns: 30 },
  );
});

it('never folds two jobs into one row', () => {
  const recording = extend(new Recording(undefined, 32), 101, { 'job.cpu': 1 });
  extend(recording, 200, { 'job.cpu': 3 }, { ...JOB, pid: 43 });
  expect(
    new Set(recording.samples('job.cpu', recording.rowsIn(ALL_TIME)).map(({ mean }) => mean)),
  ).toEqual(new Set([1, 3]));
});
