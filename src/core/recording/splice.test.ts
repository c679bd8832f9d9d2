import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { History } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import { Recording } from './recording';
import { splice } from './splice';

function history(
  from: number,
  count: number,
  stepMs: number,
  values: [MetricId, number][],
): History {
  const mean = Float64Array.from(values, ([, value]) => value);
  return {
    columns: values.map(([id]) => id),
    rows: Array.from({ length: count }, (_, index) => {
      const start = from + index * stepMs;
      return { start, end: start + stepMs, job: null, mean };
    }),
    events: [],
  };
}

it('reads as the patch over its time and as the base elsewhere, whatever their columns', () => {
  const base = history(100, 10, 20, [
    ['cpu.busy', 1],
    ['mem.used', 2],
  ]);
  fc.assert(
    fc.property(fc.nat(400), fc.nat(40), (from, count) => {
      const patch = history(from, count, 3, [
        ['gpu.busy', 30],
        ['cpu.busy', 10],
      ]);
      const spliced = splice(base, patch);
      const [whole, under, over] = [spliced, base, patch].map((it) => new Recording(it));
      for (let time = 0.5; time < 550; time += 7) {
        const expected = over?.rowAt(time) ? over : under;
        const figuresOf = (it?: Recording) => spliced.columns.map((id) => it?.valueAt(id, time));
        expect(figuresOf(whole)).toEqual(figuresOf(expected));
      }
      const { rows } = spliced;
      expect(
        rows.every(({ start, end }, at) => start < end && start >= (rows[at - 1]?.end ?? 0)),
      ).toBe(true);
    }),
    { seed: 1 },
  );
});
