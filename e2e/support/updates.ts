import { expect, type Page } from '@playwright/test';
import type { StallwatchApi, Update } from '../../src/shared/api';

declare global {
  interface Window {
    stallwatch: StallwatchApi;
    seenUpdates: Update[];
  }
}

export async function waitForFigures(page: Page): Promise<void> {
  await expect(page.locator('html')).toHaveAttribute('data-figures', 'live');
}

/** Listens beside the UI. Returns the way to read what has arrived, the history first. */
export async function collectUpdates(page: Page): Promise<() => Promise<Update[]>> {
  await page.evaluate(() => {
    window.seenUpdates = [];
    window.stallwatch.subscribe((update) => window.seenUpdates.push(update));
  });
  const read = () => page.evaluate(() => window.seenUpdates);
  await expect.poll(read).not.toEqual([]);
  return read;
}
