import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Counters, perSecond, sumKnown } from './rates';

it('recovers a steady rate however unevenly it is sampled', () => {
  const gaps = fc.array(fc.integer({ min: 1, max: 20_000 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.nat(1e6), gaps, (perMs, gapsMs) => {
      const counters = new Counters<number>();
      let nowMs = 0;
      expect(perSecond(counters.advance(0, nowMs), Number)).toBeNull();
      for (const gapMs of gapsMs) {
        nowMs += gapMs;
        expect(perSecond(counters.advance(perMs * nowMs, nowMs), Number)).toBeCloseTo(
          perMs * 1000,
          3,
        );
      }
    }),
    { seed: 1 },
  );
});

it('gives no rate for a counter that fell, and recovers at the next reading', () => {
  const counters = new Counters<number>();
  const rates = [500, 20, 30].map((count, second) =>
    perSecond(counters.advance(count, second * 1000), Number),
  );
  expect(rates).toEqual([null, null, 10]);
});

it('does not add unknowns up to zero', () => {
  expect([sumKnown([null, undefined]), sumKnown([null, 0]), sumKnown([])]).toEqual([null, 0, null]);
});
