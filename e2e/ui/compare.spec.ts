import { expect } from '@playwright/test';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatChangeInterval, formatEstimate } from '../../src/core/compare/wording';
import { comparisonSchema } from '../../src/shared/comparison';
import {
  button,
  copyInto,
  drop,
  expectAccessible,
  exportAs,
  list,
  rowWith,
  stallwatch,
  test,
  type Made,
} from './support/library';
import { chart, paintedHeight } from './support/pixels';

async function byCommandLine({ folder }: Made, before: string[], after: string[]) {
  const args = ['compare', '--before', ...before, '--after', ...after, '--json', '-'];
  return comparisonSchema.parse(JSON.parse((await stallwatch(folder, args)).stdout));
}

test('compares as the command line does, leaves a failed run out, and swaps', async ({
  open,
  made,
}) => {
  test.slow();
  const { app, page } = await open();
  const expected = await byCommandLine(made, [made.slow], [made.fast, made.failed]);
  expect(expected.speedup?.mean).toBeGreaterThan(1.5);

  await drop(page, [made.slow, made.fast, made.failed]);
  await button(page, 'Compare').click();
  const sideOf = (file: string, name: string) =>
    page.getByRole('radiogroup', { name: `Side of ${file}.stall` }).getByRole('radio', { name });
  const confirm = page.getByRole('dialog').getByRole('button', { name: 'Compare' });
  for (const file of ['slow', 'fast', 'failed']) await sideOf(file, 'After').click();
  await expect(confirm).toBeDisabled();
  await sideOf('slow', 'Before').click();
  await expectAccessible(page, 'Choosing sides');
  await confirm.click();

  const result = page.getByRole('region', { name: 'Result' });
  await expect(result.getByRole('heading')).toHaveText(expected.headline);
  await expect(result).toContainText('by steps per second');
  const { ratio, before, after } = expected.measures.stepsPerSecond;
  await expect(result).toContainText(formatChangeInterval('stepsPerSecond', ratio));
  const steps = page.getByRole('listitem', { name: 'Steps per second' });
  await expect(steps).toContainText(`Before${formatEstimate('stepsPerSecond', before)}`);
  await expect(steps).toContainText(`After${formatEstimate('stepsPerSecond', after)}`);
  await expect(steps.getByTestId('dot')).toHaveCount(4);
  await expect(page.getByRole('row', { name: /failed\.stall/ })).toContainText(/Left out.*code 3/);

  await chart(page, 'Memory').scrollIntoViewIfNeeded();
  await expect.poll(() => paintedHeight(page, 'Memory', 0.8)).toBeGreaterThan(0.1);
  await chart(page, 'Steps per second').getByRole('slider').press('ArrowRight');
  const readouts = page.getByTestId('readout');
  await expect(readouts).toHaveCount(await page.getByRole('slider').count());
  await expect(readouts.first()).toContainText(/\+0:00.*Before.*After/);
  await expectAccessible(page, 'A comparison');

  await exportAs(page, 'Copy Markdown');
  await expect(page.getByRole('status')).toContainText('Copied');
  const markdown = await app.evaluate(({ clipboard }) => clipboard.readText());
  expect(markdown).toContain(`### ${expected.headline}\n`);
  expect(markdown).toContain(`| Steps per second | ${formatEstimate('stepsPerSecond', before)} |`);
  expect(markdown).toMatch(/^- Left out failed\.stall/m);

  await button(page, 'Swap before and after').click();
  const swapped = await byCommandLine(made, [made.fast, made.failed], [made.slow]);
  expect(swapped.speedup?.mean).toBeLessThan(1);
  await expect(result.getByRole('heading')).toHaveText(swapped.headline);
  await page.keyboard.press('Escape');
  await expect(list(page)).toBeFocused();

  await rowWith(page, 'slow.stall').click();
  await rowWith(page, 'failed.stall').getByRole('checkbox').click();
  await page.keyboard.press('c');
  await expect(result).toContainText('Cannot tell');
  await expect(result).not.toContainText('faster');
});

test('names no other file, and says why it cannot compare', async ({ open, made }) => {
  const { page, downloads } = await open();
  copyInto(downloads, { 'gone.stall': made.fast });
  await drop(page, [made.failed]);
  await expect(page.getByTestId('source')).toContainText('failed.stall');
  await drop(page, [made.slow, join(downloads, 'gone.stall')]);
  await button(page, 'Compare').click();
  await expect(page.getByRole('region', { name: 'Result' })).toBeVisible();
  await expect(page.getByTestId('source')).toHaveCount(0);

  rmSync(join(downloads, 'gone.stall'));
  await button(page, 'Swap before and after').click();
  await expect(page.getByRole('alert')).toContainText(/could not be compared.*gone\.stall/);
  await button(page, 'Export').click();
  await expect(page.getByRole('button', { name: /^Copy Markdown/ })).toBeDisabled();
});
