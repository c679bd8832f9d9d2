import {
  test as base,
  expect,
  type Browser,
  type BrowserContextOptions,
  type Page,
} from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST } from '../../scripts/paths.mjs';
import { reportSchema, type Report } from '../../src/shared/report';
import { launchBrowser } from './browser';

export const SAMPLE = join(DIST, 'sample.stall');

const cli = (...args: string[]): string =>
  execFileSync(process.execPath, [join(DIST, 'cli.cjs'), ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
  });

export const reportOn = (...args: string[]): Report =>
  reportSchema.parse(JSON.parse(cli('report', ...args, '--json', '-')));

interface Fixtures {
  folder: string;
  /** Runs `stallwatch export` with these arguments, and gives the page's path. */
  exported(...args: string[]): string;
  /** Opens a page offline. The test fails if it asks for anything, or logs anything. */
  open(path: string, options?: BrowserContextOptions): Promise<Page>;
}

/* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from this pattern. */
export const test = base.extend<Fixtures, { systemBrowser: Browser }>({
  systemBrowser: [
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],
  async folder({}, use) {
    const folder = mkdtempSync(join(tmpdir(), 'stallwatch-e2e-'));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  async exported({ folder }, use) {
    let count = 0;
    await use((...args) => {
      const path = join(folder, `${++count}.html`);
      cli('export', ...args, '--out', path);
      return path;
    });
  },
  async open({ systemBrowser }, use) {
    const trouble: string[] = [];
    await use(async (path, options) => {
      const url = pathToFileURL(path).href;
      const viewport = { width: 1280, height: 820 };
      const context = await systemBrowser.newContext({ offline: true, viewport, ...options });
      const page = await context.newPage();
      page.on('request', (request) => {
        if (request.url() !== url && !request.url().startsWith('data:'))
          trouble.push(request.url());
      });
      page.on('console', (message) => trouble.push(message.text()));
      page.on('pageerror', (error) => trouble.push(error.message));
      await page.goto(url);
      return page;
    });
    await Promise.all(systemBrowser.contexts().map((context) => context.close()));
    expect(trouble).toEqual([]);
  },
});
