import { test as base, type Page } from '@playwright/test';
import { UPDATE_CHANNEL } from '../../../src/preload/channels';
import type { Update } from '../../../src/shared/api';
import { launchApp, type LaunchOptions, type RunningApp } from '../../support/app';
import { trainingRun } from './training-run';

export interface Replay extends RunningApp {
  /** Sends an update as the engine would. */
  send(update: Update): Promise<void>;
}

interface Fixtures {
  /** Starts the app and waits for its first figures. The test fails if the page logs an error. */
  open(options?: LaunchOptions): Promise<RunningApp>;
  /** The real window, fed an invented training run in place of the engine's updates. */
  replay: Replay;
}

export async function replayIn(running: RunningApp): Promise<Replay> {
  const window = await running.app.browserWindow(running.page);
  const sender = await window.evaluateHandle(({ webContents }, channel) => {
    const send = webContents.send.bind(webContents);
    webContents.send = () => {};
    return (update: Update) => send(channel, update);
  }, UPDATE_CHANNEL);
  const send = (update: Update) => sender.evaluate((forward, it) => forward(it as Update), update);
  await send(trainingRun());
  await running.page.getByRole('heading', { name: 'workstation' }).waitFor();
  return { ...running, send };
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  open: async ({}, provide) => {
    const apps: RunningApp[] = [];
    const errors: string[] = [];
    await provide(async (options) => {
      const running = await launchApp(options);
      apps.push(running);
      running.page.on('pageerror', (error) => errors.push(error.message));
      running.page.on('console', (entry) => entry.type() === 'error' && errors.push(entry.text()));
      await running.page.locator('html[data-figures="live"]').waitFor({ state: 'attached' });
      return running;
    });
    for (const running of apps) await running.close();
    base.expect(errors).toEqual([]);
  },
  replay: async ({ open }, provide) => provide(await replayIn(await open())),
});

export function tab(page: Page, name: string) {
  return page.getByRole('tab', { name: new RegExp(`^${name}`) });
}

/** A metric's figure on the open page, leaving out the rail's. */
export function figure(page: Page, metric: string) {
  return page.getByRole('tabpanel').locator(`[data-metric="${metric}"]`);
}

export function chooseSpan(page: Page, label: string) {
  return page.getByLabel('Time range').selectOption({ label });
}

/** Waits until the charts are in full detail, and the verdict is about what they show. */
export function settled(page: Page) {
  return base.expect(page.locator('header [aria-busy="true"]')).toHaveCount(0);
}

export function processRowOf(page: Page, pid: number | undefined) {
  return page.locator(`[role="row"][data-pid="${pid}"]`);
}
