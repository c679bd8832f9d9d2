import fc from 'fast-check';
import { mean, probit } from 'simple-statistics';
import { describe, expect, it } from 'vitest';
import { estimateOf, ratioOf } from './statistics';
import { stragglersToLeaveOut } from './stragglers';

const TRIALS = 3000;

/** Times with a relative noise, from a fixed seed. */
function noisyTimes(seed: number): (count: number, centre: number, noise: number) => number[] {
  let state = seed;
  const uniform = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return (count, centre, noise) =>
    Array.from({ length: count }, () => centre * Math.exp(noise * probit(uniform())));
}

function settledRatio(before: number[], after: number[]) {
  const places = stragglersToLeaveOut(before, after);
  const { mean, interval } = ratioOf(
    before.filter((_, at) => at !== places.before),
    after.filter((_, at) => at !== places.after),
  )!;
  return { mean, ...interval! };
}

/** How often the ratio of times meets a condition, after stragglers are left out. */
function rate(
  sides: () => [number[], number[]],
  holds: (ratio: { mean: number; low: number; high: number }) => boolean,
): number {
  return mean(Array.from({ length: TRIALS }, () => Number(holds(settledRatio(...sides())))));
}

const regressed = ({ mean, low }: { mean: number; low: number }) => mean > 1.05 && low > 1;

describe('estimates', () => {
  it('agree with a table of Student’s t', () => {
    // The deviation is √2.5, and t is 2.7764 for 4 degrees of freedom.
    const { mean, deviation, interval } = estimateOf([1, 2, 3, 4, 5]);
    expect([mean, deviation]).toEqual([3, Math.sqrt(2.5)]);
    expect(interval?.high).toBeCloseTo(3 + 2.7764 * Math.sqrt(0.5), 3);
  });

  it('give one run no spread, and equal runs an interval of no width', () => {
    expect(estimateOf([7])).toEqual({ runs: 1, mean: 7, deviation: null, interval: null });
    expect(ratioOf([1], [2, 2])?.interval).toBeNull();
    expect(ratioOf([1, 1], [1, 1, 1])).toEqual({ mean: 1, interval: { low: 1, high: 1 } });
    expect(ratioOf([0, 0], [1, 1])).toBeNull();
  });

  it('take all degrees of freedom from the side that varies', () => {
    // A mean of 2 has a relative error of √⅓ ÷ 2, and t is 4.3027 for 2 degrees of freedom.
    const { interval } = ratioOf([1, 1, 1, 1, 1], [1, 2, 3])!;
    expect(Math.log(interval!.high / 2)).toBeCloseTo(4.3027 / Math.sqrt(3) / 2, 3);
  });

  it('give the ratio of the means that are shown, however skewed a side is', () => {
    expect(ratioOf([1, 1, 16], [4, 5, 6])?.mean).toBeCloseTo(5 / 6, 9);
  });

  it('turn over when the sides are swapped, whatever the unit', () => {
    const times = fc.array(fc.double({ min: 1e-3, max: 1e3, noNaN: true }), {
      minLength: 2,
      maxLength: 8,
    });
    fc.assert(
      fc.property(times, times, (before, after) => {
        const inMs = (side: number[]) => side.map((time) => time * 1000);
        const [forth, back] = [ratioOf(before, after)!, ratioOf(inMs(after), inMs(before))!];
        expect(forth.mean * back.mean).toBeCloseTo(1, 6);
        expect(forth.interval!.low * back.interval!.high).toBeCloseTo(1, 3);
      }),
      { seed: 1 },
    );
  });
});

describe('over many simulated comparisons', { timeout: 60_000 }, () => {
  it.each([
    [5, 5, 0.01, 0.01],
    [5, 5, 0.05, 0.05],
    [5, 5, 0.2, 0.2],
    [2, 2, 0.1, 0.1],
    [3, 10, 0.15, 0.03],
    [10, 3, 0.03, 0.15],
  ])(
    '%i and %i runs with noise of %f and %f keep the stated error rates',
    (early, late, first, second) => {
      const times = noisyTimes(11);
      const same = (): [number[], number[]] => [times(early, 1, first), times(late, 1, second)];
      expect(rate(same, regressed)).toBeLessThan(0.035);
      expect(rate(same, ({ low, high }) => low <= 1 && 1 <= high)).toBeGreaterThan(0.93);
    },
  );

  it.each([
    [0.03, 0.999],
    [0.05, 0.95],
    [0.06, 0.87],
  ])('five runs a side with noise of %f catch 15%% more time', (noise, power) => {
    const times = noisyTimes(12);
    expect(rate(() => [times(5, 1, noise), times(5, 1.15, noise)], regressed)).toBeGreaterThan(
      power,
    );
  });

  it.each([1.2, 1.5, 3])(
    'one run that takes %f× neither hides a slowdown nor makes one',
    (factor) => {
      const times = noisyTimes(13);
      const even = (centre: number) => times(5, centre, 0.015);
      const cold = (centre: number) => even(centre).map((time, at) => (at ? time : time * factor));
      expect(rate(() => [cold(1), even(1.15)], regressed)).toBeGreaterThan(0.9);
      expect(rate(() => [even(1), cold(1.15)], regressed)).toBeGreaterThan(0.9);
      expect(rate(() => [even(1), cold(1)], regressed)).toBeLessThan(0.01);
    },
  );

  it.each([0.1, 0.2, 0.5])(
    'a job that stalls in %f of its runs seldom fails against itself',
    (share) => {
      const times = noisyTimes(14);
      const side = () =>
        times(5, 1, 0.02).map((time) =>
          Math.log(times(1, 1, 1)[0]!) < probit(share) ? 2 * time : time,
        );
      expect(rate(() => [side(), side()], regressed)).toBeLessThan(0.035);
    },
  );

  it('leaving a run out never passes a regression, nor makes a gain of the change’s worst run', () => {
    const time = fc.oneof(
      { weight: 5, arbitrary: fc.integer({ min: 100, max: 103 }) },
      fc.integer({ min: 100, max: 400 }),
    );
    const side = fc.array(time, { minLength: 2, maxLength: 8 });
    fc.assert(
      fc.property(side, side, fc.constantFrom(0.8, 1, 1.04, 1.2), (before, times, factor) => {
        const after = times.map((each) => each * factor);
        const { mean, interval } = ratioOf(before, after)!;
        const settled = settledRatio(before, after);
        if (regressed({ mean, ...interval! })) expect(regressed(settled)).toBe(true);
        if (settled.high < 1 && interval!.high >= 1)
          expect(Math.max(...after)).toBeLessThan(Math.min(...before));
      }),
      { seed: 2, numRuns: 2000 },
    );
  });
});
