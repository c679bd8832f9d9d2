import { expect, it } from 'vitest';
import { sceneOf } from '../scene.test-support';
import { runsOf } from './series';

it('draws cores as a share of the cores usable then, with a gap where those are unknown', () => {
  const { recording, range } = sceneOf([
    { 'job.cpu': 2, 'cpu.cores': 8 },
    { 'job.cpu': 2 },
    { 'job.cpu': 2, 'cpu.cores': 4 },
  ]);
  const runs = runsOf(recording, { id: 'job.cpu', percentOf: 'cpu.cores' }, range, 100);
  expect(runs.map((run) => run.map((point) => point.mean))).toEqual([[25], [50]]);
});
