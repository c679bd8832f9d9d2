import { expect } from '@playwright/test';
import { formatChangeInterval, formatEstimate } from '../../src/core/compare/wording';
import { comparisonSchema } from '../../src/shared/comparison';
import {
  button,
  drop,
  expectAccessible,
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
  const { page } = await open();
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
