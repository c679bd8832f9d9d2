import { expect, it } from 'vitest';
import { layOutCores } from './core-layout';

it('sets two cores side by side', () => {
  expect(layOutCores(2, 1006, 200, 6)).toEqual([
    { x: 0, y: 0, width: 500, height: 200 },
    { x: 506, y: 0, width: 500, height: 200 },
  ]);
});

it.each([1, 7, 24, 97, 256])('gives each of %i cores a legible place of its own', (count) => {
  const cells = layOutCores(count, 660, 150, 2);
  expect(new Set(cells.map(({ x, y }) => `${x},${y}`)).size).toBe(count);
  for (const { x, y, width, height } of cells) {
    expect(Math.min(width, height)).toBeGreaterThanOrEqual(12);
    expect(x + width).toBeLessThanOrEqual(660);
    expect(y + height).toBeLessThanOrEqual(150);
  }
});
