import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DIST, ROOT } from '../../scripts/paths.mjs';
import {
  findRuntime,
  runtimeEnvironment,
  sandboxSwitches,
} from '../../src/cli/electron-runtime.mjs';

export interface LaunchOptions {
  args?: string[];
  env?: Record<string, string>;
  /** Of the page, in CSS pixels. */
  size?: { width: number; height: number };
}

export interface RunningApp {
  app: ElectronApplication;
  page: Page;
  /** The empty folder that snapshots are saved to. */
  downloads: string;
  close: () => Promise<void>;
}

export function installedRuntime() {
  const runtime = findRuntime(ROOT);
  if (!runtime) throw new Error('No Electron runtime was found: run `npm test -- e2e`.');
  return runtime;
}

/** Starts the built app in real Electron, with a profile and a downloads folder of its own. */
export async function launchApp({ args = [], env, size }: LaunchOptions = {}): Promise<RunningApp> {
  const runtime = installedRuntime();
  const home = mkdtempSync(join(tmpdir(), 'stallwatch-e2e-'));
  const downloads = join(home, 'downloads');
  mkdirSync(downloads);
  const app = await _electron.launch({
    executablePath: runtime.executable,
    args: [
      ...sandboxSwitches(runtime),
      `--user-data-dir=${join(home, 'profile')}`,
      join(DIST, 'main.cjs'),
      ...args,
    ],
    env: { ...runtimeEnvironment(), ...env },
    // Left alone, Playwright switches the sandbox off and forces the light theme.
    chromiumSandbox: true,
    colorScheme: null,
  });
  const page = await app.firstWindow();
  await app.evaluate(({ app }, folder) => app.setPath('downloads', folder), downloads);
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
    rmSync(home, { recursive: true, force: true });
  }
  return { app, page, downloads, close };
}
