import { expect, type Page } from '@playwright/test';
import { readdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema } from '../../src/shared/report';
import { test } from './fixtures';

const exportButton = (page: Page) => page.getByRole('button', { name: /export/i }).first();

test('one click saves a private PNG of the window and the report', async ({ running }) => {
  const { app, page, downloads } = running;
  await exportButton(page).click();
  await expect(page.getByText(downloads).first()).toBeVisible();
  const [json = '', png = ''] = readdirSync(downloads).map((name) => join(downloads, name));

  const report = reportSchema.parse(JSON.parse(readFileSync(json, 'utf8')));
  expect(report.metrics['mem.total']?.mean).toBeGreaterThan(0);
  const image = await app.evaluate(({ nativeImage }, path) => {
    const decoded = nativeImage.createFromPath(path);
    const pixels = new Uint32Array(Uint8Array.from(decoded.toBitmap()).buffer);
    return { width: decoded.getSize().width, colours: new Set(pixels).size };
  }, png);
  expect(image.width).toBe(await page.evaluate(() => Math.round(innerWidth * devicePixelRatio)));
  expect(image.colours).toBeGreaterThan(50);
  expect([json, png].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);

  await exportButton(page).click();
  await expect.poll(() => readdirSync(downloads)).toHaveLength(4);
});

test('a snapshot that cannot be saved says where and why', async ({ running }) => {
  const { page, downloads } = running;
  rmdirSync(downloads);
  writeFileSync(downloads, 'a file where the folder should be');
  await exportButton(page).click();
  await expect(page.getByText(`Could not save to ${downloads}: file already exists`)).toBeVisible();
});
