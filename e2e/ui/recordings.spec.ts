import { expect, type Page } from '@playwright/test';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { figure, tab } from './support/fixtures';
import {
  button,
  copyInto,
  dragIn,
  drop,
  expectAccessible,
  list,
  rowWith,
  showRecordings,
  stallwatch,
  test,
} from './support/library';

const MARKUP = '<img src=x onerror="document.title=1"> & "a" **b**';
const WAITS_FOR_FILE = `setInterval(() => require('fs').existsSync(process.argv[1]) && process.exit(), 50)`;

const shownName = (page: Page) => page.getByRole('banner');

test('teaches the command, offers the sample, and lists a run from a terminal as it goes', async ({
  open,
}) => {
  const { page, env, downloads } = await open();
  await showRecordings(page);
  await expect(page.getByText('stallwatch run -- python train.py')).toBeVisible();
  await expectAccessible(page, 'No recordings');
  await button(page, 'Open the sample recording').click();
  await expect(shownName(page)).toContainText('Sample');
  await showRecordings(page);

  const stop = join(downloads, 'stop');
  const running = stallwatch(
    downloads,
    ['run', '--', process.execPath, '-e', WAITS_FOR_FILE, stop],
    env,
  );
  try {
    await expect(rowWith(page, 'existsSync')).toContainText('Recording', { timeout: 30_000 });
  } finally {
    writeFileSync(stop, '');
    await running;
  }
  await expect(rowWith(page, 'existsSync')).toContainText('Finished');
});

test('lists, filters, names, opens and deletes by keyboard', async ({ open, made }) => {
  test.slow();
  const { page, recordings } = await open();
  copyInto(recordings, { 'slow.stall': made.slow, 'failed.stall': made.failed });
  const damaged = readFileSync(made.fast).fill(0xff, 100);
  writeFileSync(join(recordings, 'damaged.stall'), damaged);
  await showRecordings(page);
  await expect(rowWith(page, '--tag=slow').locator('[data-column="runs"]')).toHaveText('2');
  await expect(rowWith(page, '--tag=slow').locator('[data-cause]')).toBeVisible();
  await expect(rowWith(page, '--tag=failed')).toContainText('Exit 3');
  await expect(rowWith(page, 'Cannot be read')).toContainText('is damaged');
  await rowWith(page, '--tag=failed').click();
  await expectAccessible(page, 'The list');

  await page.keyboard.press('Control+a');
  await page.keyboard.press('/');
  await page.keyboard.type('TAG=slow train');
  await expect(rowWith(page, '--tag=failed')).toHaveCount(0);
  await page.keyboard.press('Enter');
  await page.keyboard.press('Home');
  await page.keyboard.press('F2');
  await page.keyboard.type('Never saved');
  await page.keyboard.press('Escape');
  await page.keyboard.press('F2');
  await expect(page.getByRole('textbox', { name: 'Name' })).toHaveValue('');
  await page.keyboard.insertText(MARKUP);
  await page.keyboard.press('Enter');
  await expect(rowWith(page, MARKUP)).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(tab(page, 'Performance')).toHaveAttribute('aria-selected', 'true');
  await expect(shownName(page)).toContainText(MARKUP);

  await showRecordings(page);
  await list(page).press('Control+a');
  await page.keyboard.press('Delete');
  await expect(page.getByRole('dialog')).toContainText(`Delete “${MARKUP}”?`);
  await expect(page.locator('img')).toHaveCount(0);
  await expectAccessible(page, 'Deleting');
  await page.keyboard.press('Escape');
  expect(readdirSync(recordings)).toContain('slow.stall');
  await page.keyboard.press('Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).press('Enter');
  await expect(page.getByText('No recording matches the filter.')).toBeVisible();
  await expect(shownName(page)).not.toContainText(MARKUP);

  await drop(page, [join(recordings, 'damaged.stall')]);
  await expect(page.getByRole('status')).toContainText('is damaged');
  expect(readdirSync(recordings).sort()).toEqual(['damaged.stall', 'failed.stall']);
  expect(readFileSync(join(recordings, 'damaged.stall')).equals(damaged)).toBe(true);
});

test('opens what is dropped or chosen, and says why it cannot open the rest', async ({
  open,
  made,
}) => {
  const { app, page, downloads } = await open();
  const invitation = page.getByText('Drop to open');
  let end = await dragIn(page, [made.slow]);
  await expect(invitation).toBeVisible();
  await end('dragCancel');
  await page.mouse.move(200, 200);
  await expect(invitation).toBeHidden();
  end = await dragIn(page, [made.slow]);
  await end('drop');
  await expect(shownName(page)).toContainText('slow.stall');
  await expect(invitation).toBeHidden();

  const [folder, letter] = [join(downloads, 'runs'), join(downloads, 'letter.txt')];
  mkdirSync(folder);
  writeFileSync(letter, 'Dear all,\nthe cluster is down.\n');
  await drop(page, [made.slow, folder, made.fast, letter]);
  await expect(page.getByRole('status')).toContainText(/2 files.*runs" is .*letter\.txt/s);
  await expect(list(page).getByRole('row', { selected: true })).toHaveCount(2);
  await expect(rowWith(page, 'letter.txt')).toHaveCount(0);

  await button(page, 'Remove').click();
  await expect(page.getByRole('dialog')).toContainText('stay where they are');
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByText('No recordings yet')).toBeVisible();
  expect([made.slow, made.fast, letter].map(existsSync)).toEqual([true, true, true]);

  await app.evaluate(({ dialog }, file) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [file] });
  }, made.failed);
  await button(page, 'Open…').click();
  await expect(shownName(page)).toContainText('failed.stall');
});

test('asks for the columns and interval of a log that gives neither', async ({ open }) => {
  const { page, downloads } = await open();
  const log = join(downloads, 'bare.csv');
  writeFileSync(
    log,
    Array.from({ length: 60 }, (_, row) => `${60 + (row % 3)}, ${36 + (row % 3)}\n`).join(''),
  );
  await drop(page, [log]);
  const dialog = page.getByRole('dialog', { name: 'Name the columns of bare.csv' });
  await expect(dialog.getByRole('row', { name: '60 36' }).first()).toBeVisible();
  await dialog.getByLabel('Column 1').selectOption('skip');
  await dialog.getByLabel('Column 2').selectOption('utilization.gpu');
  await dialog.getByLabel('Seconds between samples').fill('2');
  await expectAccessible(page, 'Naming columns');
  await dialog.getByRole('button', { name: 'Open' }).click();
  await expect(figure(page, 'gpu.busy').first()).toContainText('37');
  await showRecordings(page);
  await expect(rowWith(page, 'bare.csv').locator('[data-column="length"]')).toHaveText('2 min');
});

test('saves a range of the history, and opens the history', async ({ open }) => {
  const { page, recordings } = await open();
  await showRecordings(page);
  const history = page.getByRole('region', { name: 'History' });
  await expect(history.getByRole('meter')).toHaveAttribute('aria-valuetext', /of 1 GiB$/);
  await button(page, 'Save a range…').click();
  const from = await page.getByLabel('From').inputValue();
  await page.getByLabel('From').fill('2999-01-01T00:00');
  await expect(button(page, 'Save')).toBeDisabled();
  await expectAccessible(page, 'Saving a range');
  await page.getByLabel('From').fill(from);
  await page.getByRole('textbox', { name: 'Name' }).fill('Last night');
  await page.keyboard.press('Enter');
  await expect(rowWith(page, 'Last night')).toHaveAttribute('aria-selected', 'true');
  expect(readdirSync(recordings)).toHaveLength(1);

  await button(page, 'Change limit…').click();
  await expect(page.getByRole('dialog', { name: 'Settings' })).toBeVisible();
  await page.keyboard.press('Escape');
  await button(page, 'Open history').click();
  await expect(tab(page, 'Performance')).toHaveAttribute('aria-selected', 'true');
});

test('draws only the rows in view of a long list', async ({ open, made }) => {
  const { page, recordings } = await open();
  copyInto(recordings, { '0.stall': made.fast });
  for (let copy = 1; copy < 300; copy++)
    linkSync(join(recordings, '0.stall'), join(recordings, `${copy}.stall`));
  await showRecordings(page);
  await expect(rowWith(page, 'Saved').first()).toHaveText('Saved 300', { timeout: 40_000 });
  await list(page).press('End');
  await page.keyboard.press('Shift+ArrowUp');
  const selected = list(page).getByRole('row', { selected: true });
  await expect(selected).toHaveCount(2);
  await expect(selected.last()).toHaveAttribute('data-place', 'sample');
  await expect(selected.last()).toBeInViewport();
  expect(await list(page).getByRole('row').count()).toBeLessThan(40);
});
