import { expect, it } from 'vitest';
import { CpuCeiling } from './cpu-ceiling';

it('moves what a short frame cannot have held into the next', () => {
  const ceiling = new CpuCeiling();
  expect(ceiling.settle(1.26, 1, 1, 100)).toBe(1);
  expect(ceiling.settle(0.9, 1, 1, 1100)).toBeCloseTo(0.926);
  expect(ceiling.settle(0.9, 1, 1, 2100)).toBe(0.9);
});

it('shows use beyond the allowed cores that timing cannot explain', () => {
  const ceiling = new CpuCeiling();
  ceiling.settle(1, 1, 4, 100);
  expect(ceiling.settle(3, 1, 4, 1100)).toBe(3);
});
