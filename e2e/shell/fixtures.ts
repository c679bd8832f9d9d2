import { test as base } from '@playwright/test';
import { launchApp, type RunningApp } from '../support/app';
import { waitForFigures } from '../support/updates';

export const test = base.extend<{ running: RunningApp }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  running: async ({}, use) => {
    const running = await launchApp({ args: ['--no-job', '--interval', '200ms'] });
    try {
      await waitForFigures(running.page);
      await use(running);
    } finally {
      await running.close();
    }
  },
});
