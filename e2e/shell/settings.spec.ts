import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunningApp } from '../support/app';
import type { Home } from '../support/home';
import { QUICK_FLAGS, test } from './fixtures';
import { historyFile, storedSpan } from './stored-history';

const DARK = 'rgb(15, 17, 21)';

async function openSettings(page: Page) {
  await page.getByRole('button', { name: 'Settings' }).click();
  const dialog = page.getByRole('dialog', { name: 'Settings' });
  await expect(dialog).toContainText('stallwatch-e2e-');
  return dialog;
}

function writeInProfile({ profile }: Home, name: string, text: string): string {
  mkdirSync(profile, { recursive: true });
  writeFileSync(join(profile, name), text);
  return join(profile, name);
}

const windowOf = ({ app, page }: RunningApp) => app.browserWindow(page);

test('settings and the window’s place last, and flags override them unsaved', async ({
  launch,
}) => {
  test.slow();
  const first = await launch();
  const dialog = await openSettings(first.page);
  await dialog.getByLabel('Theme').selectOption('dark');
  await expect(first.page.locator('body')).toHaveCSS('background-color', DARK);
  await dialog.getByLabel('Sampling interval').selectOption('250 ms');
  await dialog.getByLabel('History limit').selectOption('2 GiB');
  const { violations } = await new AxeBuilder({ page: first.page })
    .setLegacyMode()
    .include('dialog')
    .analyze();
  expect(violations).toEqual([]);
  const bounds = { x: 60, y: 80, width: 1000, height: 700 };
  const boundsOf = async (running: RunningApp) =>
    (await windowOf(running)).evaluate((it) => it.getBounds());
  await (await windowOf(first)).evaluate((it, to) => it.setBounds(to), bounds);
  await first.page.waitForFunction(() => innerWidth <= 1000);
  await expect.poll(() => boundsOf(first)).toEqual(bounds);
  await first.close();

  const flagged = await launch(QUICK_FLAGS);
  await expect.poll(() => boundsOf(flagged)).toEqual(bounds);
  const again = await openSettings(flagged.page);
  await expect(again.getByLabel('Sampling interval')).toHaveValue('200');
  await again.getByRole('switch').check();
  await (await windowOf(flagged)).evaluate((it) => it.maximize());
  await flagged.page.waitForFunction(() => innerWidth > 1000);
  await flagged.close();

  const last = await launch();
  await expect(last.page.locator('body')).toHaveCSS('background-color', DARK);
  const shown = await openSettings(last.page);
  await expect(shown.getByLabel('Sampling interval')).toHaveValue('250');
  await expect(shown.getByLabel('History limit')).toHaveValue(String(2 * 2 ** 30));
  await expect(shown.getByRole('switch')).toBeChecked();
  const window = await windowOf(last);
  await expect.poll(() => window.evaluate((it) => it.isMaximized())).toBe(true);
  await window.evaluate((it) => it.unmaximize());
  await expect.poll(() => boundsOf(last)).toMatchObject({ width: 1000, height: 700 });
});

test('damaged settings and a place on a screen that is gone do not stop the app', async ({
  home,
  launch,
}) => {
  const path = writeInProfile(home, 'settings.json', '{"theme": "dark", "historyB');
  const bounds = { x: -9000, y: 90_000, width: 1000, height: 700 };
  writeInProfile(home, 'window.json', JSON.stringify({ bounds }));
  const running = await launch();
  const { x, y } = await (await windowOf(running)).evaluate((it) => it.getBounds());
  const screen = await running.app.evaluate(({ screen }) => screen.getPrimaryDisplay().bounds);
  expect([x >= 0, y < screen.height]).toEqual([true, true]);
  await running.page.evaluate(() => window.stallwatch.changeSettings({ theme: 'light' }));
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ theme: 'light' });
});

test('a setting that cannot be saved still applies, and says so', async ({ home, launch }) => {
  mkdirSync(join(home.profile, 'settings.json'), { recursive: true });
  const { page } = await launch();
  const dialog = await openSettings(page);
  await dialog.getByLabel('Theme').selectOption('dark');
  await expect(dialog.getByRole('alert')).toContainText('only until you quit');
  await expect(page.locator('body')).toHaveCSS('background-color', DARK);
});

test('switching history off says what is lost first', async ({ home, running: { page } }) => {
  const dialog = await openSettings(page);
  const limit = dialog.getByLabel('History limit');
  await expect(dialog).toContainText(/KiB used, going back/);
  const question = page.getByRole('dialog', { name: 'Keep no history?' });
  await limit.selectOption('Keep none');
  await expect(question).toContainText(/will be deleted: [\d.]+ s/);
  await page.keyboard.press('Escape');
  await expect(limit).toHaveValue(String(2 ** 30));
  expect(storedSpan(home)).not.toBeNull();

  await limit.selectOption('Keep none');
  await question.getByRole('button', { name: 'Delete' }).click();
  await expect.poll(() => existsSync(historyFile(home))).toBe(false);
  const offAt = Date.now();
  await limit.selectOption('128 MiB');
  await expect.poll(() => storedSpan(home)?.from).toBeGreaterThan(offAt - 5000);
});
