import fc from 'fast-check';
import { expect, it } from 'vitest';
import { placeOnScreen } from './window-place';

const LAPTOP = { x: 0, y: 30, width: 1440, height: 870 };
const LEFT = { x: -2560, y: 0, width: 2560, height: 1440 };

it('keeps a place that is on a screen, and leaves one that is gone', () => {
  const saved = { x: -2400, y: 100, width: 2000, height: 1200 };
  expect(placeOnScreen(saved, [LAPTOP, LEFT])).toEqual(saved);
  expect(placeOnScreen(saved, [LAPTOP])).toEqual(LAPTOP);
});

it.each([undefined, 'left', { x: 1 }, { ...LAPTOP, x: 0.5 }])('has no place for %j', (saved) => {
  expect(placeOnScreen(saved, [LAPTOP])).toBeNull();
});

it('puts any saved bounds wholly on one screen', () => {
  const number = fc.integer({ min: -50_000, max: 50_000 });
  const bounds = fc.record({ x: number, y: number, width: number, height: number });
  const isOnScreen = fc.property(bounds, (saved) => {
    const { x, y, width, height } = placeOnScreen(saved, [LAPTOP, LEFT])!;
    return [LAPTOP, LEFT].some(
      (it) =>
        x >= it.x && y >= it.y && x + width <= it.x + it.width && y + height <= it.y + it.height,
    );
  });
  fc.assert(isOnScreen, { seed: 1 });
});
