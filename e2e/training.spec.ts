import { expect, test } from '@playwright/test';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema } from '../src/shared/report';
import { slowDiskJobObstacle, startSlowDiskJob } from '../test/support/slow-disk-job';
import { launchApp } from './support/app';
import { exportAs } from './ui/support/library';

const PATIENCE = { timeout: 45_000 };

test('finds a PyTorch job on a slow disk, exports a snapshot, and clears once its data is cached', async () => {
  test.skip(slowDiskJobObstacle !== null, slowDiskJobObstacle ?? '');
  test.setTimeout(180_000);
  const { page, downloads, close } = await launchApp();
  const job = startSlowDiskJob({ args: ['--workers', '2'] });
  try {
    await job.training;
    const verdict = page.getByTestId('verdict');
    await expect(page.getByTestId('job-picker')).toContainText(
      'python image_classifier.py',
      PATIENCE,
    );
    await expect(verdict).toHaveAttribute('data-cause', 'disk-read', PATIENCE);
    await expect(verdict).toContainText(
      /Waiting for the disk \d+% of the time while .* of RAM sits free/,
    );

    await page.getByRole('tab', { name: 'Diagnosis' }).click();
    await expect(page.getByRole('article', { name: 'Disk-bound' })).toContainText(/Time lost\d+%/);

    await exportAs(page, 'Picture');
    const saved = (extension: string) =>
      readdirSync(downloads).find((name) => name.endsWith(extension));
    await expect(page.getByRole('button', { name: 'Show in folder' })).toBeVisible(PATIENCE);
    const report = reportSchema.parse(
      JSON.parse(readFileSync(join(downloads, saved('.json')!), 'utf8')),
    );
    expect([report.job?.pid, report.verdict.cause]).toEqual([job.pid, 'disk-read']);
    for (const id of ['job.cpu', 'job.mem', 'job.read'])
      expect(report.metrics[id].max).toBeGreaterThan(0);
    expect(readFileSync(join(downloads, saved('.png')!)).toString('latin1', 1, 4)).toBe('PNG');

    job.cacheData();
    // The CPU now sets the pace. On a busy machine, that is because others take it.
    const causes = /^(single-thread|cpu-bound|contention)$/;
    await expect(verdict).toHaveAttribute('data-cause', causes, PATIENCE);
  } finally {
    await job.stop();
    await close();
  }
});
