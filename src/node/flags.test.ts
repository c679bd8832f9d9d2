import { expect, it } from 'vitest';
import { parseDuration, parseMonitorFlags } from './flags';

it.each([
  ['250ms', 250],
  ['1.5s', 1500],
  ['.5', 500],
  ['30', 30_000],
  ['2 MIN', 120_000],
  ['1h30m', 5_400_000],
])('reads %s as %d ms', (text, ms) => {
  expect(parseDuration('--duration', text)).toBe(ms);
});

it.each(['', '0', '-5s', '1,5s', '1.2.3', '5 parsecs', '1e3', 's'])(
  'refuses the duration %j',
  (text) => {
    expect(() => parseDuration('--duration', text)).toThrow('--duration');
  },
);

it('finds our flags among Chromium’s', () => {
  expect(
    parseMonitorFlags([
      '--no-sandbox',
      'main.cjs',
      '--user-data-dir=/x',
      '--interval=200ms',
      '--pid',
      '7',
    ]),
  ).toEqual({ root: '/', intervalMs: 200, jobChoice: { mode: 'pid', pid: 7 } });
  expect(parseMonitorFlags(['--no-job']).jobChoice).toEqual({ mode: 'none' });
});
