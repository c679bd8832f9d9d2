import { setTimeout as sleep } from 'node:timers/promises';
import { launchApp } from '../e2e/support/app';
import { slowDiskJobObstacle, startSlowDiskJob } from '../test/support/slow-disk-job';
import { cpuAgainstPeer, type Benchmark, type Result } from './benchmark';
import { visible } from './overhead';
import { startBtop, startRecord } from './subjects';
import { measureSideBySide } from './usage';

const VERDICT_WITHIN_SECONDS = 10;
const PACE_WINDOW_MS = 10_000;

type SlowDiskJob = ReturnType<typeof startSlowDiskJob>;

async function withJob(
  workers: number,
  use: (job: SlowDiskJob) => Promise<Result[]>,
): Promise<Result[]> {
  if (slowDiskJobObstacle) throw new Error(`Cannot run the job: ${slowDiskJobObstacle}.`);
  const job = startSlowDiskJob({ args: ['--workers', String(workers)] });
  try {
    return await use(job);
  } finally {
    await job.stop();
  }
}

/** From starting a real job, imports and all, to its verdict in the open window. */
export const verdict: Benchmark = async () => {
  const { page, close } = await launchApp();
  const banner = page.getByTestId('verdict');
  const secondsUntil = async (selector: string): Promise<number> => {
    const began = performance.now();
    await page.waitForFunction(
      (it) => document.querySelector(it),
      `[data-testid="verdict"]${selector}`,
      { polling: 100, timeout: 60_000 },
    );
    return (performance.now() - began) / 1000;
  };
  const inTime = (what: string, seconds: number): Result => ({
    what,
    figure: `${seconds.toFixed(1)} s`,
    target: `≤ ${VERDICT_WITHIN_SECONDS} s`,
    met: seconds <= VERDICT_WITHIN_SECONDS,
  });
  const results = [];
  try {
    for (const workers of [0, 2]) {
      await secondsUntil('[data-cause="idle"]');
      const measured = await withJob(workers, async (job) => {
        const shown = await secondsUntil('[data-cause="disk-read"]');
        await sleep(PACE_WINDOW_MS);
        const [headline, slow] = [
          await banner.innerText(),
          job.stepsPerSecond(Date.now() - PACE_WINDOW_MS),
        ];
        job.cacheData();
        // The job still has to read its data once more, to fill the cache.
        const cleared = await secondsUntil(':not([data-cause="disk-read"])');
        await sleep(PACE_WINDOW_MS);
        const gain = job.stepsPerSecond(Date.now() - PACE_WINDOW_MS) / slow;
        const estimate = /[\d.–]+×/.exec(headline)?.[0];
        console.log(
          `  ${workers} workers: cleared ${cleared.toFixed(1)} s after caching began; estimated ${estimate}, measured ${gain.toFixed(1)}×`,
        );
        return [inTime(`Job start to disk-read, ${workers} workers`, shown)];
      });
      results.push(...measured);
    }
  } finally {
    await close();
  }
  return results;
};

/** The window's cost while it follows a stalled job of nine processes. */
export const job: Benchmark = (stage, settings) =>
  withJob(8, async ({ pid, training }) => {
    await training;
    const app = await visible(stage, { ...settings, pid });
    return app.map((result) => ({ ...result, what: `With a job: ${result.what}` }));
  });

export const diagnosing: Benchmark = (stage, settings) =>
  withJob(8, async ({ training }) => {
    await training;
    const [ours, btop] = await measureSideBySide(
      [startRecord(stage, []), startBtop(stage)],
      settings,
    );
    return [
      cpuAgainstPeer('record, with a job of 9 processes', ours.cpuPercent, {
        name: 'btop',
        percent: btop.cpuPercent,
        factor: 1,
      }),
    ];
  });
