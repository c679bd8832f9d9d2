import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import { processRowOf, tab, test } from './support/fixtures';
import { chart } from './support/pixels';
import {
  CHECKPOINTS,
  DISK_VERDICT,
  ENDED,
  LEAK,
  processesWith,
  STATE,
} from './support/training-run';

async function expectNoViolations(page: Page, where: string) {
  // Axe's usual mode opens a second page, which Electron cannot.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect.soft(found, where).toEqual([]);
}

for (const theme of ['light', 'dark']) {
  test(`every view and dialog passes axe in the ${theme} theme`, async ({ replay }) => {
    test.slow();
    const { page, send } = replay;
    await page.getByLabel('Theme').selectOption(theme);
    await page.waitForFunction((it) => matchMedia(`(prefers-color-scheme: ${it})`).matches, theme);
    await expect(chart(page, 'CPU')).toContainText('100%');
    await page.getByRole('slider').first().hover();
    await expectNoViolations(page, 'Overview');

    const severities = ['none', 'ok', 'notice', 'serious'] as const;
    for (const [index, name] of ['CPU', 'Memory', 'GPU', 'Disk', 'Network'].entries()) {
      const severity = severities[index] ?? 'serious';
      await send({ state: { verdict: { ...DISK_VERDICT, severity } } });
      await tab(page, name).click();
      await expectNoViolations(page, name);
    }

    await send({ events: [ENDED], state: { findings: [LEAK, ...STATE.findings, CHECKPOINTS] } });
    await tab(page, 'Diagnosis').click();
    await expectNoViolations(page, 'Diagnosis');
    await page.getByRole('button', { name: 'Diagnose this run' }).click();
    await expectNoViolations(page, 'A selection');
    await page.keyboard.press('Escape');

    await page.getByRole('button', { name: 'Keyboard shortcuts' }).click();
    await expect(page.getByRole('dialog')).toBeVisible();
    await expectNoViolations(page, 'Keyboard shortcuts');
    await page.keyboard.press('Escape');

    await tab(page, 'Processes').click();
    await send({ processes: processesWith({ editor: 0.5, backup: 0 }) });
    await processRowOf(page, 4120).click();
    await page.getByRole('button', { name: 'Export snapshot' }).click();
    await expect(page.getByRole('status')).toContainText('Snapshot saved');
    await expectNoViolations(page, 'Processes');
    await page.getByRole('button', { name: 'End task' }).click();
    await expectNoViolations(page, 'End task');
  });
}
