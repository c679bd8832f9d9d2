import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openArchive } from '../src/node/open-archive';
import { ALL_TIME } from '../src/shared/frame';
import { glimpses, LOG_START, queryCsv } from '../test/support/gpu-logs';
import type { Benchmark } from './benchmark';
import { timedReport } from './timed-report';

const GPUS = 8;
const HOUR_MS = 3_600_000;
const OUTLINE_ROWS = 512;
const MOST = { microsecondsPerRow: 6, megabytes: 400, zoomMs: 100 };

function writeLog(path: string, hours: number): void {
  const noise = () => ({
    busy: 80 + Math.floor(Math.random() * 21),
    watts: 250 + Math.random() * 100,
  });
  for (let hour = 0; hour < hours; hour++) {
    const rows = glimpses(3600, { gpus: GPUS, start: LOG_START + hour * HOUR_MS }, noise);
    appendFileSync(path, queryCsv(rows, { header: hour === 0 }));
  }
}

async function slowestZoomMs(path: string): Promise<number> {
  const archive = await openArchive(path);
  const { from, to } = archive.contents().span ?? ALL_TIME;
  let slowest = 0;
  for (let widthMs = to - from; widthMs > 1000; widthMs /= 1.5) {
    const began = performance.now();
    archive.outline({ from: to - widthMs, to }, OUTLINE_ROWS);
    slowest = Math.max(slowest, performance.now() - began);
  }
  return slowest;
}

/** A made-up nvidia-smi CSV of 8 GPUs, a row for each every second. */
export const imports: Benchmark = async (stage, settings) => {
  const hours = Math.ceil(settings.hours);
  const path = join(stage.dir, 'gpus.csv');
  writeLog(path, hours);
  const { seconds, megabytes } = timedReport(path);
  const mostSeconds = 1 + (hours * 3600 * GPUS * MOST.microsecondsPerRow) / 1e6;
  const zoomMs = await slowestZoomMs(path);
  return [
    {
      what: `report on a log of ${hours} h (${(statSync(path).size / 1e6).toFixed(0)} MB)`,
      figure: `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB peak RSS`,
      target: `≤ ${mostSeconds.toFixed(0)} s and ${MOST.megabytes} MB`,
      met: seconds <= mostSeconds && megabytes <= MOST.megabytes,
    },
    {
      what: 'Slowest zoom in it, without drawing',
      figure: `${zoomMs.toFixed(0)} ms`,
      target: `≤ ${MOST.zoomMs} ms`,
      met: zoomMs <= MOST.zoomMs,
    },
  ];
};
