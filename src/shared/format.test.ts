import { expect, it } from 'vitest';
import { format, formatDuration } from './format';
import { describeMetric } from './metrics';

it.each([
  [0, 'bytes', '0 B'],
  [null, 'bytes', '–'],
  [15 * 2 ** 30, 'bytes', '15 GiB'],
  [1023 * 2 ** 20, 'bytes', '1 GiB'],
  [29_740_000, 'bytesPerSecond', '29.7 MB/s'],
  [999_900, 'bytesPerSecond', '1 MB/s'],
  [71.4, 'percent', '71%'],
  [1.001, 'cores', '1 core'],
  [12_345, 'perSecond', '12,345/s'],
] as const)('writes %s %s as %s', (value, unit, text) => {
  expect(format(value, unit)).toBe(text);
});

it('writes durations in at most two units', () => {
  expect([100, 1500, 59_990, 90_000, 3_660_000].map(formatDuration)).toEqual([
    '100 ms',
    '1.5 s',
    '1 min',
    '1 min 30 s',
    '1 h 1 min',
  ]);
});

it('describes a metric whose instance name holds dots', () => {
  expect(describeMetric('mount./mnt/a.b$&.free')).toMatchObject({
    unit: 'bytes',
    limit: 'mount./mnt/a.b$&.size',
  });
  expect(describeMetric('job.gpu.3.memUsed').limit).toBe('gpu.3.memTotal');
});
