import { join } from 'node:path';
import { expect, it } from 'vitest';
import { reportOn } from '../src/core/report';
import { exportArchive } from '../src/node/export/export-archive';
import { openArchive } from '../src/node/open-archive';
import { ALL_TIME } from '../src/shared/frame';
import { scratchFolder } from './support/cli';
import { glimpses, importText, LOG_START, queryCsv } from './support/gpu-logs';

it.each([
  [300, 'stall'],
  [300, 'csv'],
  [6000, 'stall'],
] as const)('a log of %i uneven samples keeps its figures as .%s', async (rounds, format) => {
  // Idle samples come late, so that weighting by time would lower the mean.
  const rows = glimpses(rounds, { gpus: 2 }, (round, gpu) => ({
    time: LOG_START + round * 5000 + (round % 2) * 2000,
    busy: round % 2 ? 10 + gpu : 90,
    watts: 200.25,
  }));
  const log = await importText(queryCsv(rows));
  const path = join(scratchFolder(), `copy.${format}`);
  await exportArchive(log, ALL_TIME, format, path);
  const [direct, copied] = [reportOn(log, ALL_TIME), reportOn(await openArchive(path), ALL_TIME)];
  expect(copied.metrics['gpu.busy']?.mean).toBeCloseTo(50.25, 4);
  expect(copied.metrics['gpu.1.power']?.mean).toBe(200.25);
  expect(copied.verdict.evidence).toEqual(direct.verdict.evidence);
});
