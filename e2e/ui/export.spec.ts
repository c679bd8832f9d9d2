import { expect } from '@playwright/test';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema } from '../../src/shared/report';
import type { RunningApp } from '../support/app';
import { replayIn } from './support/fixtures';
import {
  button,
  copyInto,
  drop,
  expectAccessible,
  exportAs,
  list,
  rowWith,
  showRecordings,
  test,
} from './support/library';
import { dragAcross } from './support/pixels';
import { DISK_VERDICT, STATE } from './support/training-run';

/** Reads the one file that ends so, once the window says where it went, and removes it. */
async function takeExport({ page, downloads }: RunningApp, ending: string): Promise<string> {
  await expect(page.getByRole('status')).toContainText(`${ending}\nin ${downloads}`);
  await button(page, 'Dismiss').click();
  const path = join(downloads, readdirSync(downloads).find((name) => name.endsWith(ending)) ?? '');
  const text = readFileSync(path, 'utf8');
  rmSync(path);
  return text;
}

/** Takes a snapshot, and returns the text that could be seen as the window was captured. */
async function textInPicture({ app, page }: RunningApp): Promise<string> {
  const window = await app.browserWindow(page);
  const atCapture = await window.evaluateHandle(({ webContents }) => {
    const seen = { text: '' };
    const capture = webContents.capturePage.bind(webContents);
    webContents.capturePage = async () => {
      seen.text = await webContents.executeJavaScript('document.body.innerText');
      return capture();
    };
    return seen;
  });
  await exportAs(page, 'Picture');
  await expect(page.getByRole('status')).toContainText('Snapshot saved');
  await button(page, 'Dismiss').click();
  return atCapture.evaluate((seen) => seen.text);
}

test('exports a file in every format, whole or a selection of it', async ({ open, made }) => {
  test.slow();
  const running = await open();
  const { app, page, downloads } = running;
  await drop(page, [made.slow]);
  await expect(page.getByRole('banner')).toContainText('slow.stall');

  await button(page, 'Export').press('Enter');
  await expect(page.getByRole('button', { name: /^Web page/ })).toBeFocused();
  await expectAccessible(page, 'The export menu');
  await page.keyboard.press('Enter');
  expect(await takeExport(running, '.html')).toMatch(/^<!doctype html>/i);
  await exportAs(page, 'Chrome trace');
  expect(JSON.parse(await takeExport(running, '.trace.json')).traceEvents).not.toHaveLength(0);
  await exportAs(page, 'JSON');
  expect(await takeExport(running, '.json')).toContain('"job.steps"');
  await exportAs(page, 'Markdown file');
  const markdown = await takeExport(running, '.md');
  await exportAs(page, 'Copy Markdown');
  await expect(page.getByRole('status')).toContainText('Copied');
  expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toBe(markdown);

  await dragAcross(page, 'CPU', 0.1, 0.3);
  const linesOf = async (scope?: string) => {
    await exportAs(page, 'CSV', scope);
    return (await takeExport(running, '.csv')).split('\n').length;
  };
  expect(await linesOf()).toBeLessThan(await linesOf('Everything'));

  await exportAs(page, 'Save as recording', 'Everything');
  await page.getByRole('textbox', { name: 'Name' }).fill('Kept');
  await page.keyboard.press('Enter');
  await button(page, 'Show in Recordings').click();
  await expect(rowWith(page, 'Kept')).toHaveAttribute('data-place', 'saved');
  await expect(list(page)).toBeFocused();

  rmSync(downloads, { recursive: true });
  writeFileSync(downloads, 'A file where the folder was.');
  await exportAs(page, 'CSV');
  await expect(page.getByRole('status')).toContainText('The CSV was not saved');
  await expect(page.getByRole('status')).toContainText(downloads);
});

test('the picture goes with the verdict on show, and names nobody', async ({ open }) => {
  const running = await replayIn(await open());
  const { page, downloads, send } = running;
  await exportAs(page, 'Picture');
  const report = reportSchema.parse(JSON.parse(await takeExport(running, '.json')));
  expect(report).toMatchObject({
    durationSeconds: 60,
    verdict: DISK_VERDICT,
    findings: STATE.findings,
  });
  expect(readdirSync(downloads)).toEqual([expect.stringMatching(/\.png$/)]);

  const headline = 'Waiting for /home/zelda/data 80% of the time.';
  const machine = { ...STATE.machine, hostname: 'zelda-laptop' };
  await send({ state: { machine, verdict: { ...DISK_VERDICT, headline } } });
  await expect(page.getByTestId('verdict')).toContainText(headline);
  const text = await textInPicture(running);
  expect(text).toContain('Waiting for ~/data 80%');
  expect(text).not.toContain('zelda');
  await expect(page.getByTestId('verdict')).toContainText(headline);
});

test('leaves user names and command lines out of the picture', async ({ open, made }) => {
  const running = await open();
  const { page, recordings } = running;
  await page.keyboard.press('2');
  const user = page.locator('[data-column="user"][role="gridcell"]', { hasText: /\w/ }).first();
  await page.getByPlaceholder('Name, command').fill('user-data-dir');
  await expect(page.getByRole('treegrid')).toContainText('--user-data-dir=');
  const processes = await textInPicture(running);
  expect(processes).toContain('Sleeping');
  expect(processes).not.toContain('--user-data-dir=');
  await expect(user).toBeVisible();

  copyInto(recordings, { 'slow.stall': made.slow });
  await showRecordings(page);
  await expect(rowWith(page, '--tag=slow')).toBeVisible();
  const listing = await textInPicture(running);
  expect(listing).toContain('Finished');
  expect(listing).not.toContain('--tag=slow');
});
