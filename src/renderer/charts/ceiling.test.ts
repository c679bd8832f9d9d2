import { expect, it } from 'vitest';
import type { MetricId } from '../../shared/metrics';
import { sceneOf } from '../scene.test-support';
import { ceilingOf, roundCeiling } from './ceiling';
import { runsOf, type Series } from './series';

it('rounds up to a number with a round half, leaving headroom', () => {
  expect(roundCeiling(31e6, 'bytesPerSecond')).toBe(40e6);
  expect(roundCeiling(100e6, 'bytesPerSecond')).toBe(200e6);
  expect(roundCeiling(3 * 2 ** 30, 'bytes')).toBe(4 * 2 ** 30);
  expect(roundCeiling(0, 'bytesPerSecond')).toBe(100_000);
});

it('grows at once but shrinks only after a large fall', () => {
  expect(roundCeiling(41e6, 'bytesPerSecond', 40e6)).toBe(60e6);
  expect(roundCeiling(30e6, 'bytesPerSecond', 60e6)).toBe(60e6);
  expect(roundCeiling(15e6, 'bytesPerSecond', 60e6)).toBe(20e6);
});

it('pins shares to 100 and memory to its capacity, where that is known', () => {
  const { recording, range } = sceneOf([
    { 'cpu.busy': 3, 'mem.used': 5e9, 'mem.total': 7e9, 'gpu.0.power': 250 },
  ]);
  function ceilingFor(id: MetricId) {
    const series: Series = { id, label: id, tone: 'cpu', mark: 'area' };
    return ceilingOf(recording, range, [series], runsOf(recording, series, range, 10), 0);
  }
  expect(ceilingFor('cpu.busy')).toBe(100);
  expect(ceilingFor('mem.used')).toBe(7e9);
  expect(ceilingFor('gpu.0.power')).toBe(300);
});
