import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.mjs';
import { runtimeEnvironment } from '../../src/cli/electron-runtime.mjs';
import { electronCommand } from './runtime';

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

/** Starts the built app in real Electron, with a profile and a downloads folder of its own. */
export async function launchApp({ args = [], env, size }: LaunchOptions = {}): Promise<RunningApp> {
  const home = mkdtempSync(join(tmpdir(), 'stallwatch-e2e-'));
  const downloads = join(home, 'downloads');
  mkdirSync(downloads);
  const command = electronCommand(join(DIST, 'main.cjs'), join(home, 'profile'), args);
  const app = await _electron.launch({
    executablePath: command.executable,
    args: command.args,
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
