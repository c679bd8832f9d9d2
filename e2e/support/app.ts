import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.mjs';
import { runtimeEnvironment } from '../../src/cli/electron-runtime.mjs';
import { makeHome, type Home } from './home';
import { electronCommand } from './runtime';

export interface LaunchOptions {
  args?: string[];
  env?: Record<string, string>;
  /** Of the page, in CSS pixels. */
  size?: { width: number; height: number };
  /** From `makeHome`, to launch on the same profile and data again. The caller removes it. */
  home?: Home;
}

export interface RunningApp extends Home {
  app: ElectronApplication;
  page: Page;
  close: () => Promise<void>;
}

/** Starts the built app in real Electron, with a profile, data and downloads of its own. */
export async function launchApp(options: LaunchOptions = {}): Promise<RunningApp> {
  const { args = [], env, size, home = makeHome() } = options;
  const command = electronCommand(join(DIST, 'main.cjs'), home.profile, args);
  const app = await _electron.launch({
    executablePath: command.executable,
    args: command.args,
    env: { ...runtimeEnvironment(), ...home.env, ...env },
    // Left alone, Playwright switches the sandbox off and forces the light theme.
    chromiumSandbox: true,
    colorScheme: null,
  });
  const page = await app.firstWindow();
  await app.evaluate(({ app }, folder) => app.setPath('downloads', folder), home.downloads);
  await page.waitForURL('app://**');
  if (size) {
    const window = await app.browserWindow(page);
    await window.evaluate((it, { width, height }) => it.setContentSize(width, height), size);
    await page.waitForFunction(
      ({ width, height }) => innerWidth === width && innerHeight === height,
      size,
    );
  }
  async function close(): Promise<void> {
    await app.close();
    if (!options.home) home.remove();
  }
  return { ...home, app, page, close };
}
