import { expect, it } from 'vitest';
import { METRICS, type MetricId } from '../../shared/metrics';
import { chartable, seriesWithLimit, titleOf } from './evidence-charts';

it('names the owner of every metric', () => {
  const ids = Object.keys(METRICS).map((pattern) => pattern.replace('*', 'x') as MetricId);
  expect(ids.map(titleOf).filter((title) => title.startsWith('Machine'))).toEqual([]);
  expect(titleOf('job.gpu.1.memUsed')).toBe('Job on GPU 1 · VRAM');
  expect(titleOf('mount./mnt/$&.b.read')).toBe('/mnt/$&.b · Read');
});

it('draws a limit with its metric, and leaves out what was not recorded', () => {
  const recorded: MetricId[] = ['job.memLimit', 'job.memHeld', 'job.cpu'];
  expect(chartable(['job.memLimit', 'job.memHeld', 'no.such'], recorded)).toEqual(['job.memHeld']);
  expect(seriesWithLimit('job.memHeld').map(({ id }) => id)).toEqual([
    'job.memHeld',
    'job.memLimit',
  ]);
});
