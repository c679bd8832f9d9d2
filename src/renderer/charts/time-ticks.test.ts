import { expect, it } from 'vitest';
import { timeTicks } from './time-ticks';

it('counts back from now while live', () => {
  expect(timeTicks(60_000, null, 3)).toEqual([
    { at: 0, label: '−1 min' },
    { at: 0.5, label: '−30 s' },
    { at: 1, label: 'now' },
  ]);
});

it('marks round local clock times while paused', () => {
  const end = new Date(2026, 0, 5, 14, 30, 15).getTime();
  expect(timeTicks(60_000, end, 3)).toEqual([
    { at: 0.25, label: '14:29:30' },
    { at: 0.75, label: '14:30:00' },
  ]);
  expect(timeTicks(3_600_000, end, 2).map((tick) => tick.label)).toEqual(['14:00', '14:30']);
});
