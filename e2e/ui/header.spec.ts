import { expect } from '@playwright/test';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema } from '../../src/shared/report';
import { figure, test } from './support/fixtures';
import { DISK_VERDICT, frameAt, RUN_SECONDS, STATE } from './support/training-run';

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

test('exports the visible range with the verdict on show', async ({ replay }) => {
  const { page, downloads } = replay;
  await page.getByRole('button', { name: 'Export snapshot' }).click();
  await expect(page.getByRole('status')).toContainText('Snapshot saved');
  await expect(page.getByRole('button', { name: 'Show in folder' })).toBeVisible();
  const [json = '', png] = readdirSync(downloads).sort();
  expect(png).toMatch(/\.png$/);
  const report = reportSchema.parse(JSON.parse(readFileSync(join(downloads, json), 'utf8')));
  expect(report).toMatchObject({
    durationSeconds: 60,
    verdict: DISK_VERDICT,
    findings: STATE.findings,
  });

  rmSync(downloads, { recursive: true });
  writeFileSync(downloads, 'A file where the folder was.');
  await page.getByRole('button', { name: 'Export snapshot' }).click();
  await expect(page.getByRole('status')).toContainText('The snapshot was not saved');
});

test('leaves user names and command lines out of the picture', async ({ open }) => {
  const { app, page } = await open();
  await page.keyboard.press('2');
  const shown = page.locator('[data-column="user"][role="gridcell"]', { hasText: /\w/ }).first();
  await expect(shown).toBeVisible();
  const window = await app.browserWindow(page);
  const atCapture = await window.evaluateHandle(({ webContents }) => {
    const seen = { text: '' };
    const capture = webContents.capturePage.bind(webContents);
    webContents.capturePage = async () => {
      seen.text = await webContents.executeJavaScript('document.body.innerText');
      return capture();
    };
    return seen;
  });
  await page.getByPlaceholder('Name, command').fill('user-data-dir');
  await expect(page.getByRole('treegrid')).toContainText('--user-data-dir=');
  await page.getByRole('button', { name: 'Export snapshot' }).click();
  await expect(page.getByRole('status')).toContainText('Snapshot saved');
  const text = await atCapture.evaluate((seen) => seen.text);
  expect(text).toContain('Sleeping');
  expect(text).not.toContain('--user-data-dir=');
  await expect(shown).toBeVisible();
});
