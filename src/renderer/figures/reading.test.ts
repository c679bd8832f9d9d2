import { expect, it } from 'vitest';
import type { MetricId } from '../../shared/metrics';
import { sceneOf } from '../scene.test-support';
import type { Scene } from '../state/scene';
import { readMetric } from './reading';

const GIB = 2 ** 30;

function text(scene: Scene, id: MetricId): string {
  const { number, suffix } = readMetric(scene, id, true);
  return number + suffix;
}

it('sets a value against its limit, naming a shared unit once', () => {
  const scene = sceneOf([{ 'mem.used': 61 * GIB, 'mem.cache': GIB / 2, 'mem.total': 80 * GIB }]);
  expect(text(scene, 'mem.used')).toBe('61 / 80 GiB');
  expect(text(scene, 'mem.cache')).toBe('512 MiB / 80 GiB');
});

it('tells zero from unknown, and says why a figure is unknown', () => {
  const reason = 'The driver did not answer.';
  const scene = sceneOf([{ 'cpu.busy': 0, 'disk.a.readOps': 0, 'disk.a.writeOps': 0 }], {
    health: { gpu: { state: 'timed-out', reason } },
  });
  expect(text(scene, 'cpu.busy')).toBe('0%');
  expect(text(scene, 'disk.a.latency')).toBe('– no requests');
  expect(text(scene, 'job.gpuBusy')).toBe('– timed out');
  expect(readMetric(scene, 'gpu.0.busy', true).reason).toBe(reason);
  expect(text({ ...scene, range: { from: 0, to: 5000 } }, 'cpu.busy')).toBe('– not recorded');
  expect(text(sceneOf([]), 'cpu.busy')).toBe('– collecting');
});
