import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { format } from '../../shared/format';
import type { Row } from '../../shared/history';
import { describeMetric, METRICS, type MetricId } from '../../shared/metrics';
import { foldRows } from '../recording/fold';
import { decodeBlock, encodeBlock, MAX_BLOCK_ROWS } from './block';
import { precisionOf, type Precision } from './precision';

const SEEDED = { seed: 1, numRuns: 200 };
const layoutOf = (width: number) => ({
  columns: new Map(Array.from({ length: width }, (_, column) => [column, column])),
  jobs: new Map(),
});

function rowsOf(figures: number[][]): Row[] {
  return figures.map((mean, index) => ({
    start: 1.8e12 + index * 1000,
    end: 1.8e12 + (index + 1) * 1000,
    job: null,
    mean: new Float64Array(mean),
  }));
}

function roundTrip(rows: Row[], precisions: Precision[], folded = false): Row[] {
  const bytes = encodeBlock(rows, folded, precisions, () => 0);
  return decodeBlock(bytes, folded, layoutOf(precisions.length));
}

const integers = fc.oneof(
  fc.integer({ min: -(2 ** 40), max: 2 ** 40 }),
  fc.nat(3),
  fc.constant(NaN),
);
const tables = fc.array(fc.tuple(integers, integers), { minLength: 1, maxLength: 40 });
const EXACT = [{ decimals: 0 }, { decimals: 0 }];

describe('a block', () => {
  it('gives back whole numbers exactly, and the unknown as unknown', () => {
    fc.assert(
      fc.property(tables, (table) => {
        expect(roundTrip(rowsOf(table), EXACT)).toEqual(rowsOf(table));
      }),
      SEEDED,
    );
  });

  it('gives just the rows of a range', () => {
    fc.assert(
      fc.property(tables, fc.nat(40_000), fc.nat(40_000), (table, offset, length) => {
        const range = { from: 1.8e12 + offset, to: 1.8e12 + offset + length };
        const bytes = encodeBlock(rowsOf(table), false, EXACT, () => 0);
        expect(decodeBlock(bytes, false, layoutOf(2), range)).toEqual(
          rowsOf(table).filter(({ start, end }) => end > range.from && start < range.to),
        );
      }),
      SEEDED,
    );
  });

  it('keeps any figure to half a step, or to 14 digits of the largest', () => {
    const figures = fc.array(fc.double({ min: -1e30, max: 1e30, noNaN: true }), { minLength: 1 });
    fc.assert(
      fc.property(figures, fc.nat(9), (values, decimals) => {
        const tolerance = 0.5 / 10 ** decimals + Math.max(...values.map(Math.abs)) / 1e14;
        roundTrip(rowsOf(values.map((value) => [value])), [{ decimals }]).forEach(
          ({ mean }, index) =>
            expect(Math.abs(mean[0]! - values[index]!)).toBeLessThanOrEqual(tolerance),
        );
      }),
      SEEDED,
    );
  });

  it('keeps the extremes and the known time of a fold', () => {
    fc.assert(
      fc.property(tables, (table) => {
        const rows = rowsOf([[1, 1], ...table]);
        const [fold, [read]] = [foldRows(rows), roundTrip([foldRows(rows)], EXACT, true)];
        expect(read?.folded).toEqual(fold.folded);
        expect(Math.abs(read!.mean[0]! - fold.mean[0]!)).toBeLessThan(0.006);
      }),
      SEEDED,
    );
  });

  it('makes rows or an error of any damage, within its limits', () => {
    const sound = encodeBlock(
      rowsOf([
        [1, 2],
        [3, NaN],
      ]),
      false,
      EXACT,
      () => 0,
    );
    fc.assert(
      fc.property(fc.nat(sound.length - 1), fc.nat(255), (place, byte) => {
        let rows: Row[];
        try {
          rows = decodeBlock(sound.with(place, byte), false, layoutOf(2));
        } catch (error) {
          return void expect((error as Error).message).toMatch(/^a (block|row)/);
        }
        expect(rows.length).toBeLessThanOrEqual(MAX_BLOCK_ROWS);
      }),
      SEEDED,
    );
    expect(() => decodeBlock(sound.slice(0, -1), false, layoutOf(2))).toThrow('cut short');
  });
});

describe('the stored precision', () => {
  it('keeps apart any two figures that the window shows apart', () => {
    const pairs = [
      [0.01, 0.02],
      [0.99, 1],
      [1, 2],
      [9.98, 9.99],
      [99.8, 99.9],
      [998, 999],
      [12_345, 12_346],
      [9.98e9, 9.99e9],
    ];
    for (const pattern of Object.keys(METRICS)) {
      const id = pattern.replace('*', '0') as MetricId;
      const shown = (values: number[]) =>
        values.map((value) => format(value, describeMetric(id).unit));
      for (const pair of pairs) {
        const read = roundTrip(rowsOf(pair.map((value) => [value])), [precisionOf(id)]);
        expect(shown(read.map(({ mean }) => mean[0]!)), id).toEqual(shown(pair));
      }
    }
  });

  it('keeps a leak of one page a second beside a terabyte', () => {
    const rows = rowsOf([0, 1, 2].map((second) => [2 ** 40 + second * 4096]));
    expect(roundTrip(rows, [precisionOf('job.memHeld')])).toEqual(rows);
  });
});
