import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { parseAppArguments, parseDuration } from './flags';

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

it('finds our flags and files among Chromium’s', () => {
  const file = fileURLToPath(import.meta.url);
  const argv = ['--no-sandbox', '--user-data-dir=/x', 'main.cjs', '--interval=200ms', '--pid', '7'];
  expect(parseAppArguments([...argv, file, import.meta.url], { hasScript: true })).toEqual({
    flags: { root: '/', intervalMs: 200, jobChoice: { mode: 'pid', pid: 7 } },
    given: ['interval', 'pid'],
    files: [file, file],
  });
  expect(parseAppArguments(['--no-job']).flags.jobChoice).toEqual({ mode: 'none' });
});

it.each([
  ['recrod', 'no command or file "recrod"'],
  ['.', 'not a file'],
])('refuses to open %j', (word, cause) => {
  expect(() => parseAppArguments([word])).toThrow(cause);
});
