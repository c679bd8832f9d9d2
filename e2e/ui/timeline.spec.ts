import { expect, type Page } from '@playwright/test';
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { makeHome, type Home } from '../support/home';
import {
  chooseSpan,
  figure,
  processRowOf,
  settled,
  tab,
  test as withApp,
} from './support/fixtures';
import { button, expectAccessible } from './support/library';
import { at, NIGHT, OUTAGE, SLOWDOWN, SPIKE, writeNight } from './support/night';
import { chart, dragAcross, paintedHeight } from './support/pixels';

const SIZE = { width: 1280, height: 820 };
const TEN_MINUTES = { from: at(1), to: at(1, 10) };

const test = withApp.extend<{ home: Home; show(path: string): Promise<Page> }>({
  // Automatic, so that it is made before the apps and removed after them.
  home: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
    async ({}, provide) => {
      const home = makeHome();
      await provide(home);
      home.remove();
    },
    { auto: true },
  ],
  show: async ({ open, home }, provide) =>
    provide(async (path) => {
      const { page } = await open({ home, args: ['--no-job', path], size: SIZE });
      await expect(page.getByTestId('source')).toContainText(basename(path));
      await settled(page);
      return page;
    }),
});

test.describe.configure({ timeout: 180_000 });

const verdict = (page: Page) => page.getByTestId('verdict');
const strip = (page: Page) => page.getByRole('slider', { name: 'Time on show' });
const span = (page: Page) => page.getByTestId('span-picker');
const shareOfNight = (time: number) => (time - NIGHT.from) / (NIGHT.to - NIGHT.from);

async function pointAt(page: Page, surface: ReturnType<typeof strip>, share: number) {
  const { x, y, width, height } = (await surface.boundingBox())!;
  await page.mouse.move(x + width * share, y + height / 2);
}

/** The tallest column within a few pixels. */
async function peakNear(page: Page, title: string, share: number): Promise<number> {
  const offsets = [-4, -3, -2, -1, 0, 1, 2, 3, 4];
  return Math.max(
    ...(await Promise.all(offsets.map((by) => paintedHeight(page, title, share + by / 700)))),
  );
}

test('a night keeps its spike and its gap, down to one sample', async ({ show, home }) => {
  const page = await show(writeNight('new', join(home.recordings, 'night.stall')));
  await expect(page.getByTestId('source')).toContainText('Tue 6 Jan 2026 · 4 h');
  await expect(page.getByRole('combobox', { name: 'Job' })).toHaveCount(0);
  await expect(span(page)).toHaveText('All 4 h');
  await expect(chart(page, 'Disk')).toContainText('03:00');
  await expect.poll(() => peakNear(page, 'Memory', shareOfNight(SPIKE))).toBeGreaterThan(0.8);
  expect(await peakNear(page, 'Memory', shareOfNight(at(2, 30)))).toBeLessThan(0.65);
  expect(await peakNear(page, 'Memory', shareOfNight((OUTAGE.from + OUTAGE.to) / 2))).toBe(0);
  await expectAccessible(page, 'A recording');

  const memory = chart(page, 'Memory').getByRole('slider');
  await pointAt(page, memory, shareOfNight(SPIKE));
  await page.mouse.wheel(0, -240);
  await expect(span(page)).toHaveText('2 h');
  await expect(memory).toHaveAttribute('aria-valuetext', /(01:59|02:00):\d\d/);

  // Each step aims at the spike again, as a user would.
  while ((await span(page).innerText()) !== '1 s') {
    await settled(page);
    const share = await chart(page, 'Memory')
      .locator('canvas')
      .evaluate((canvas: HTMLCanvasElement) => {
        const { width, height } = canvas;
        const line = new OffscreenCanvas(width, height).getContext('2d')!;
        line.drawImage(canvas, 0, 0);
        const { data } = line.getImageData(0, Math.round(height * 0.2), width, 1);
        const columns = [...Array(width).keys()].filter((x) => data[x * 4 + 3]! > 0);
        return (columns[0]! + columns.at(-1)!) / 2 / width;
      });
    expect(share).toBeGreaterThan(0);
    const before = await span(page).innerText();
    await pointAt(page, memory, share);
    await page.keyboard.press('KeyW');
    await expect(span(page)).not.toHaveText(before);
  }
  await pointAt(page, memory, 0.5);
  await expect(memory).toHaveAttribute('aria-valuetext', /Machine 45 GiB/);

  await page.keyboard.press('f');
  await expect(span(page)).toHaveText('All 4 h');
  await button(page, 'Back to live').click();
  await expect(page.getByTestId('source')).toHaveCount(0);
  await expect(chart(page, 'Disk')).toContainText('now');
});

test('the morning after: an earlier launch’s slowdown is found and read', async ({
  open,
  home,
}) => {
  writeNight('history', home.env.XDG_DATA_HOME);
  const { page } = await open({ home, args: ['--no-job'], size: SIZE });

  await expect(strip(page)).toContainText('earlier history');
  await strip(page).press('Home');
  await expect(verdict(page)).toContainText(/6 Jan, 00:59/, { timeout: 60_000 });
  await chooseSpan(page, '6 h');
  await settled(page);
  await strip(page).press('Home');
  for (let press = 0; press < 4; press++) await page.keyboard.press('KeyD');
  await expect(verdict(page)).toContainText('Tue 6 Jan, 01:00–07:00');
  await dragAcross(page, 'CPU', (2 + 2 / 60) / 6, (2 + 18 / 60) / 6);
  await expect(verdict(page)).toContainText(/Selection Tue 6 Jan, 03:0/);
  await expect(verdict(page)).toHaveAttribute('data-cause', 'disk-read');
  await expect(page.getByTestId('earlier-job')).toContainText('python train.py');
  await page.keyboard.press('z');
  await settled(page);
  await expect(span(page)).toHaveText(/^1[56] min/);
  await expect(figure(page, 'job.steps')).toHaveText('3/s');

  await tab(page, 'GPU 0').click();
  await expect(figure(page, 'job.gpu.0.memUsed')).toHaveText('16 / 24 GiB');
  await settled(page);
  await expect(figure(page, 'job.gpu.0.processes')).toHaveText('1');

  await page.keyboard.press('2');
  await processRowOf(page, 4121).click();
  await expect(page.getByText(/Only the job’s processes are kept/)).toBeVisible();
  await expect(page.getByRole('row', { name: /Job: python train.py/ })).toContainText('18 GiB');
  await page.keyboard.press('Delete');
  await expect(page.getByRole('button', { name: 'End task' })).toHaveCount(0);
  await button(page, 'Back to live').click();
  await expect(page.getByRole('button', { name: 'End task' })).toBeVisible();

  await page.keyboard.press('1');
  await tab(page, 'Overview').click();
  await expect(chart(page, 'CPU')).toBeVisible();
  await expect(chart(page, 'Steps')).toHaveCount(0);
});

test('all history reaches back at the first asking, and stays live', async ({ open, home }) => {
  writeNight('history', home.env.XDG_DATA_HOME, TEN_MINUTES);
  const { page } = await open({ home, args: ['--no-job'], size: SIZE });
  await page.keyboard.press('f');
  await expect(span(page)).toHaveText(/\d days/, { timeout: 60_000 });
  await settled(page);
  await expect(chart(page, 'Disk')).toContainText(/\d [A-Z][a-z]{2}/);
  await expect(figure(page, 'mem.used')).toHaveText(/^\d/);
  await expect(button(page, 'Back to live')).toHaveCount(0);
});

test('a short selection’s means hold none of the time around it', async ({ show, home }) => {
  const path = writeNight('new', join(home.recordings, 'night.stall'));
  // With days to span, the charts' rows are far longer than the way to the slowdown's ends.
  writeNight('run', path, { from: at(97), to: at(97, 1) });
  const page = await show(path);
  const shareOf = (time: number) => (time - NIGHT.from) / (at(97, 1) - NIGHT.from);
  const cpu = chart(page, 'CPU').getByRole('slider');
  await pointAt(page, cpu, shareOf(at(3, 1)));
  await cpu.press('Enter');
  await pointAt(page, cpu, shareOf(at(3, 19)));
  await cpu.press('Enter');
  await expect(verdict(page)).toContainText(/Selection Tue 6 Jan, 03:0/);
  await settled(page);
  await expect(figure(page, 'job.steps')).toHaveText('3/s');
});

test('time in which nothing was recorded is not offered for export', async ({ open }) => {
  const { page } = await open({ args: ['--no-job'], size: SIZE });
  await chooseSpan(page, '1 h');
  await dragAcross(page, 'CPU', 0.1, 0.3);
  await button(page, 'Export').click();
  await expect(page.getByText('Nothing was recorded in this time.').last()).toBeVisible();
  await expect(page.getByRole('button', { name: /^Web page/ })).toBeDisabled();
  await page.getByRole('radio', { name: 'Everything' }).click();
  await expect(page.getByRole('button', { name: /^Web page/ })).toBeEnabled();
});

test('the strip leads to the slowdown, and the mouse pans', async ({ show, home }) => {
  const page = await show(writeNight('new', join(home.recordings, 'night.stall')));
  await pointAt(page, strip(page), shareOfNight(SLOWDOWN.from + 60_000));
  await page.mouse.down();
  await pointAt(page, strip(page), shareOfNight(SLOWDOWN.to - 60_000));
  await expect(strip(page)).toContainText('job waiting 76%');
  await page.mouse.up();
  await expect(verdict(page)).toHaveAttribute('data-cause', 'disk-read');

  await pointAt(page, strip(page), shareOfNight(at(1, 30)));
  await page.mouse.down();
  await page.mouse.up();
  await expect(verdict(page)).toHaveAttribute('data-cause', 'gpu-bound');
  await chooseSpan(page, '15 min');
  await expect(strip(page)).toHaveAttribute('aria-valuetext', /01:22:\d\d–01:37/);

  await page.keyboard.down('Shift');
  await dragAcross(page, 'CPU', 0.9, 0.1);
  await page.keyboard.up('Shift');
  await expect(strip(page)).toHaveAttribute('aria-valuetext', /01:34:\d\d–01:49/);
  await expect(page.getByTestId('selected-band')).toHaveCount(0);
  await page.mouse.wheel(-5000, 0);
  await expect(verdict(page)).toContainText('01:00:00–01:15:00');
});

test('marks are kept in the file, as text', async ({ show, home }) => {
  const page = await show(writeNight('new', join(home.recordings, 'a.stall'), TEN_MINUTES));
  const text = '<b>lr</b> was 1?';
  await pointAt(page, chart(page, 'CPU').getByRole('slider'), 0.255);
  await page.keyboard.press('m');
  await expect(page.getByRole('dialog')).toContainText('01:02:3');
  await page.keyboard.type(text);
  await expectAccessible(page, 'A new mark');
  await page.keyboard.press('Enter');
  await expect(chart(page, 'Steps').getByTestId('mark')).toHaveText(text);
  await expect(page.getByRole('main').getByTestId('mark')).toHaveCount(6);
  await expect(strip(page).getByTestId('mark')).toHaveCount(1);

  await button(page, 'Back to live').click();
  await expect(page.getByTestId('mark')).toHaveCount(0);
  await tab(page, 'Recordings').click();
  await page.getByRole('row').filter({ hasText: 'a.stall' }).dblclick();
  await settled(page);
  await chooseSpan(page, '1 min');
  await button(page, 'Marks: 1').click();
  await expectAccessible(page, 'The marks');
  await page.getByRole('button', { name: /^<b>lr/ }).click();
  await expect(verdict(page)).toContainText(/01:02:0\d–01:03:0\d/);
  await button(page, 'Marks: 1').click();
  await button(page, `Remove ${text}`).click();
  await expect(page.getByTestId('mark')).toHaveCount(0);
});

test('a live mark is put at the present, and outlasts the page', async ({ open }) => {
  const { page } = await open({ args: ['--no-job'] });
  await button(page, 'Add a mark').click();
  await page.getByLabel('What happened').fill('Second try');
  await button(page, 'Add mark').click();
  await expect(chart(page, 'CPU').getByTestId('mark')).toHaveText('Second try');
  await page.reload();
  await button(page, 'Marks: 1').click();
  await button(page, 'Remove Second try').click();
  await expect(page.getByText('No marks are left.')).toBeVisible();
  await page.reload();
  await expect(figure(page, 'cpu.busy')).toHaveText(/\d%/);
  await expect(page.getByRole('button', { name: /^Marks/ })).toHaveCount(0);
});

test('a file grows on screen, gains a run, and says when it has gone', async ({ show, home }) => {
  const path = join(home.downloads, 'growing.stall');
  writeNight('new', path, TEN_MINUTES);
  const page = await show(path);
  await expect(verdict(page)).toContainText('01:00:00–01:10:00');
  writeNight('more', path, { from: at(1, 10), to: at(1, 12) });
  await expect(verdict(page)).toContainText('01:00:00–01:12:00');

  writeNight('run', path, SLOWDOWN);
  await expect(page.getByTestId('run-picker')).toHaveText('2 runs, last judged');
  await expect(verdict(page)).toContainText('03:00:00–03:20:00');
  await page.getByLabel('Run', { exact: true }).selectOption({ index: 2 });
  await expect(page.getByTestId('run-picker')).toHaveText('Run 2 of 2');
  await expect(verdict(page)).toHaveAttribute('data-cause', 'disk-read');

  rmSync(path);
  await page.getByLabel('Run', { exact: true }).selectOption({ index: 1 });
  await expect(page.getByRole('alert')).toContainText('growing.stall');
  await expect(verdict(page)).toContainText('No verdict');
  await button(page, 'Back to live').click();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('a log of GPUs without times shows only what it holds', async ({ show, home }) => {
  const path = join(home.downloads, 'gpu.csv');
  const rows = Array.from({ length: 50 }, (_, index) => `0, ${index < 25 ? 20 : 40} %, 2048 MiB\n`);
  writeFileSync(path, `index, utilization.gpu [%], memory.used [MiB]\n${rows.join('')}`);
  const page = await show(path);
  await expect(page.getByRole('tabpanel').getByRole('heading')).toHaveText(['GPU', 'VRAM']);
  await expect(page.getByRole('tablist', { name: 'Resources' }).getByRole('tab')).toHaveCount(2);
  await expect(figure(page, 'gpu.busy')).toHaveText('30%');
  await expect(verdict(page)).toContainText('samples 1–50');
  await expect(chart(page, 'VRAM')).toContainText('#20');
  await expect(page.getByRole('region', { name: 'About this file' })).toBeVisible();
  await expect(button(page, 'Add a mark')).toHaveCount(0);
});

test('offers the sample where there is no job', async ({ open }) => {
  const { page } = await open({ args: ['--no-job'] });
  await button(page, 'Open a sample recording').click();
  await expect(page.getByTestId('source').getByText('Sample', { exact: true })).toBeVisible();
  await expect(verdict(page)).toHaveAttribute('data-severity', 'serious');
});
