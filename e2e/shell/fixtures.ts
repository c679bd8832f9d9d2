import { test as base } from '@playwright/test';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.mjs';
import { launchApp, type RunningApp } from '../support/app';
import { makeHome, type Home } from '../support/home';
import { electronCommand, type Command } from '../support/runtime';
import { waitForFigures } from '../support/updates';

export const QUICK_FLAGS = ['--no-job', '--interval', '200ms'];

interface Fixtures {
  home: Home;
  /** Starts the app in `home`, as often as wanted, and waits for its first figures. */
  launch: (args?: string[]) => Promise<RunningApp>;
  running: RunningApp;
}

/** Starts the app in this home as a user would, for `spawnApp`. */
export function commandIn(home: Home, args: string[] = []): Command {
  return electronCommand(join(DIST, 'main.cjs'), home.profile, args);
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  home: async ({}, use) => {
    const home = makeHome();
    await use(home);
    home.remove();
  },
  launch: async ({ home }, use) => {
    const apps: RunningApp[] = [];
    await use(async (args) => {
      const running = await launchApp({ args, home });
      apps.push(running);
      await waitForFigures(running.page);
      return running;
    });
    for (const running of apps) await running.close();
  },
  running: async ({ launch }, use) => use(await launch(QUICK_FLAGS)),
});
