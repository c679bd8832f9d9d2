import { expect } from '@playwright/test';
import { processRowOf, tab, test } from './support/fixtures';
import { expectAccessible, exportAs } from './support/library';
import { chart } from './support/pixels';
import {
  CHECKPOINTS,
  DISK_VERDICT,
  ENDED,
  LEAK,
  processesWith,
  STATE,
} from './support/training-run';

test('every view and dialog passes axe in both themes', async ({ replay }) => {
  test.setTimeout(360_000);
  const { page, send } = replay;
  await expect(chart(page, 'CPU')).toContainText('100%');
  await page.getByRole('slider').first().hover();
  await expectAccessible(page, 'Overview');

  const severities = ['none', 'ok', 'notice', 'serious'] as const;
  for (const [index, name] of ['CPU', 'Memory', 'GPU', 'Disk', 'Network'].entries()) {
    const severity = severities[index] ?? 'serious';
    await send({ state: { verdict: { ...DISK_VERDICT, severity } } });
    await tab(page, name).click();
    await expectAccessible(page, name);
  }

  await send({ events: [ENDED], state: { findings: [LEAK, ...STATE.findings, CHECKPOINTS] } });
  await tab(page, 'Diagnosis').click();
  await expectAccessible(page, 'Diagnosis');
  await page.getByRole('button', { name: 'Diagnose this run' }).click();
  await expectAccessible(page, 'A selection');
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Keyboard shortcuts' }).click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await expectAccessible(page, 'Keyboard shortcuts');
  await page.keyboard.press('Escape');

  await tab(page, 'Processes').click();
  await send({ processes: processesWith({ editor: 0.5, backup: 0 }) });
  await processRowOf(page, 4120).click();
  await exportAs(page, 'Picture');
  await expect(page.getByRole('status')).toContainText('Snapshot saved');
  await expectAccessible(page, 'Processes');
  await page.getByRole('button', { name: 'End task' }).click();
  await expectAccessible(page, 'End task');
});
