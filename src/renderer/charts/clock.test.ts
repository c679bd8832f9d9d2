import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { Contents } from '../../shared/contents';
import { clockOf, WALL_CLOCK } from './clock';
import { ageTicks } from './time-ticks';

const HOUR_MS = 3_600_000;
const at = (iso: string) => Date.parse(iso);
const labelsOf = (from: string, to: string, most: number) =>
  WALL_CLOCK.ticks({ from: at(from), to: at(to) }, most).map(({ label }) => label);

beforeEach(() => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  vi.useFakeTimers({ now: at('2026-01-05T15:00') });
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

it('counts back from now while live', () => {
  expect(ageTicks(60_000, 3)).toEqual([
    { at: 0, label: '−1 min' },
    { at: 0.5, label: '−30 s' },
    { at: 1, label: 'now' },
  ]);
});

it('marks round local times, and names the day unless it is today', () => {
  const today = { from: at('2026-01-05T14:29:15'), to: at('2026-01-05T14:30:15') };
  expect(WALL_CLOCK.ticks(today, 3)).toEqual([
    { at: 0.25, label: '14:29:30' },
    { at: 0.75, label: '14:30:00' },
  ]);
  expect(WALL_CLOCK.range(today)).toBe('14:29:15–14:30:15');
  const yesterday = { from: today.from - 24 * HOUR_MS, to: today.to - 24 * HOUR_MS };
  expect(WALL_CLOCK.ticks(yesterday, 3)[0]?.day).toBe('Sun 4 Jan');
  expect(WALL_CLOCK.range({ ...yesterday, to: today.to })).toBe(
    'Sun 4 Jan, 14:29 – Mon 5 Jan, 14:30',
  );
});

it('skips the hour that spring takes, and repeats the one that autumn gives', () => {
  expect(labelsOf('2026-03-29T00:00', '2026-03-29T04:00', 4)).toEqual([
    'Sun 29 Mar',
    '01:00',
    '03:00',
    '04:00',
  ]);
  expect(labelsOf('2026-10-25T01:00', '2026-10-25T03:00', 4)).toEqual([
    '01:00',
    '02:00',
    '02:00',
    '03:00',
  ]);
});

it('keeps days at midnight across the change', () => {
  expect(labelsOf('2026-03-27T12:00', '2026-03-30T12:00', 4)).toEqual([
    'Sat 28 Mar',
    'Sun 29 Mar',
    'Mon 30 Mar',
  ]);
});

function clockWith(times: Contents['times']) {
  const span = { from: 5000, to: 5000 + 2 * HOUR_MS };
  return clockOf({ title: null, hostname: '', span, runs: [], times, notes: [] });
}

it('tells elapsed time where the time of day is unknown', () => {
  expect(clockWith('elapsed').range({ from: 5000, to: 5000 + 3_930_000 })).toBe(
    '+0:00 to +1:05:30',
  );
});

it('numbers samples where time is unknown, with ticks in their middles', () => {
  const [clock, range] = [clockWith('order'), { from: 5000, to: 25_000 }];
  expect(clock.range(range)).toBe('samples 1–20');
  expect(clock.ticks(range, 2)).toEqual([
    { at: 0.475, label: '#10' },
    { at: 0.975, label: '#20' },
  ]);
});
