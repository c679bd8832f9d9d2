import { expect } from '@playwright/test';
import { figure, test } from './support/fixtures';
import { DISK_VERDICT, frameAt, RUN_SECONDS } from './support/training-run';

test('the verdict changes without moving anything', async ({ replay: { page, send } }) => {
  const verdict = page.getByTestId('verdict');
  await expect(verdict).toHaveAttribute('data-cause', 'disk-read');
  await expect(verdict).toContainText(DISK_VERDICT.headline);
  await expect(verdict).toContainText('Serious');
  await expect(verdict).toContainText('high confidence');
  const box = await verdict.boundingBox();

  await send({ state: { verdict: null } });
  await expect(verdict).toContainText('Collecting');
  expect(await verdict.boundingBox()).toEqual(box);

  await send({ state: { verdict: { ...DISK_VERDICT, headline: 'Long words. '.repeat(40) } } });
  await expect(verdict).toContainText('Long words.');
  expect(await verdict.boundingBox()).toEqual(box);
});

test('says when figures are stale, and why', async ({ replay: { page, send } }) => {
  await send({ state: { intervalMs: 100 } });
  await expect(page.getByTestId('silence')).toHaveText(/No new readings: figures are \d+ s old/);
  await expect(page.getByRole('main')).toHaveAttribute('data-stale', 'true');
  await send({ state: { sampler: 'restarting' } });
  await expect(page.getByTestId('silence')).toContainText('The sampler is restarting');

  await send({
    frame: frameAt(RUN_SECONDS + 9),
    state: { sampler: 'running', intervalMs: 10_000 },
  });
  await expect(page.getByTestId('silence')).toHaveCount(0);
  await expect(figure(page, 'job.mem')).toHaveText('18 GiB');
});
