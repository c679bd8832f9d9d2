import { expect } from '@playwright/test';
import { join } from 'node:path';
import { settled, tab, test } from './support/fixtures';
import { button, expectAccessible } from './support/library';
import { writeNight } from './support/night';

test.describe.configure({ timeout: 180_000 });

test('points from a healthy night to its slowdown, and diagnoses that', async ({ open }, info) => {
  const path = writeNight('new', join(info.outputPath(), 'night.stall'));
  const { page } = await open({ args: ['--no-job', path], size: { width: 1280, height: 820 } });
  const verdict = page.getByTestId('verdict');
  const pointer = button(page, 'A slowdown cost 14 min');
  await expect(pointer).toBeVisible();
  await expect(verdict).toHaveAttribute('data-cause', 'gpu-bound');

  await tab(page, 'Diagnosis').click();
  const slowdowns = page.getByRole('region', { name: 'Slowdowns' });
  await expect(slowdowns).toContainText('70% slower for 20 min');
  await expect(slowdowns).toContainText('03:00:00–03:20:00');
  await expect(slowdowns).toContainText('Waiting for the disk');
  await settled(page);
  await expectAccessible(page, 'Slowdowns');

  await slowdowns.getByRole('button', { name: /^Diagnose/ }).click();
  await expect(verdict).toHaveAttribute('data-cause', 'disk-read');
  await expect(verdict).toContainText('03:00:00–03:20:00');
  await expect(slowdowns).toBeHidden();

  await page.keyboard.press('Escape');
  await tab(page, 'Performance').click();
  await pointer.click();
  await expect(verdict).toHaveAttribute('data-cause', 'disk-read');
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('selected 20 min');
});
