import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addMark, setTitle } from '../../src/node/store/edit';
import { JOB } from '../../test/support/frames';
import { largeMachine, START_MS, writeEntries } from '../../test/support/large-machine';
import { night } from '../ui/support/night';
import { chart, dragAcross, paintedHeight } from '../ui/support/pixels';
import { reportOn, SAMPLE, test } from './fixtures';

test.skip(
  process.platform !== 'linux' && !process.env.STALLWATCH_BROWSER,
  'STALLWATCH_BROWSER does not name a Chromium.',
);

const verdictOf = (page: Page) => page.getByTestId('verdict');
const timeOnShow = (page: Page) => page.getByRole('slider', { name: 'Time on show' });
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const overflow = (page: Page) =>
  page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test('tells the report, with charts, marks and hardware', async ({ exported, open }) => {
  const { verdict, source, machine, marks = [] } = reportOn(SAMPLE);
  const page = await open(exported(SAMPLE));
  await expect(verdictOf(page)).toContainText(verdict.headline);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(source!.title!);
  for (const { text } of [...verdict.evidence, ...verdict.advice])
    await expect(region(page, 'Findings')).toContainText(text);
  for (const { text } of marks) await expect(region(page, 'Marks')).toContainText(text);
  await expect(region(page, 'Hardware')).toContainText(machine.cpuModel!);
  await expect(region(page, 'Job')).toContainText(/\d steps/);
  await expect(page.getByRole('contentinfo')).toContainText('every sample, 1 s apart');

  await expect.poll(() => paintedHeight(page, 'Steps', 0.5)).toBeGreaterThan(0);
  await chart(page, 'Steps').hover();
  await expect(chart(page, 'Disk').getByTestId('readout')).toContainText(/Job read[\d.]+ MB\/s/);
  await page.getByRole('tab', { name: /^Memory/ }).click();
  await expect(chart(page, 'In use')).toContainText('GiB');
});

test('diagnoses a selection, zooms, pans, and returns to the whole', async ({ exported, open }) => {
  const page = await open(exported(SAMPLE));
  await expect(verdictOf(page)).toHaveAttribute('data-cause', 'disk-read');
  const whole = await verdictOf(page).innerText();
  const all = (await timeOnShow(page).getAttribute('aria-valuetext'))!;

  await dragAcross(page, 'Steps', 0.1, 0.22);
  await expect(verdictOf(page)).toContainText('Selection');
  await expect(verdictOf(page)).not.toHaveAttribute('data-cause', 'disk-read');
  await page.getByRole('button', { name: 'Clear the selection' }).click();

  await page.keyboard.press('w');
  await expect(timeOnShow(page)).not.toHaveAttribute('aria-valuetext', all);
  const zoomed = (await timeOnShow(page).getAttribute('aria-valuetext'))!;
  await page.keyboard.press('d');
  await expect(timeOnShow(page)).not.toHaveAttribute('aria-valuetext', zoomed);
  await page.keyboard.press('f');
  await expect(verdictOf(page)).toHaveText(whole, { useInnerText: true });

  // The wheel alone is the page's.
  await chart(page, 'CPU').hover();
  await page.mouse.wheel(0, 200);
  await page.waitForFunction(() => scrollY > 0);
  await expect(timeOnShow(page)).toHaveAttribute('aria-valuetext', all);
});

test('leads from the verdict to a fix that can be copied, and back to a chart', async ({
  exported,
  open,
}) => {
  const page = await open(exported(SAMPLE), { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('button', { name: 'Evidence and advice' }).click();
  const copy = page.getByRole('button', { name: 'Copy' }).first();
  await expect(copy).toBeInViewport();
  await copy.click();
  const fix = reportOn(SAMPLE).verdict.advice.find((advice) => advice.fix)!.fix;
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(fix);
  await region(page, 'Evidence on the charts').getByRole('button').first().click();
  await expect(verdictOf(page)).toBeInViewport();
});

for (const [colorScheme, width] of [
  ['light', 1280],
  ['dark', 360],
] as const) {
  test(`passes axe and fits ${width} pixels in the ${colorScheme} theme`, async ({
    exported,
    open,
  }) => {
    const page = await open(exported(SAMPLE), { colorScheme, viewport: { width, height: 800 } });
    await expect(verdictOf(page)).toHaveAttribute('data-cause', 'disk-read');
    const text = colorScheme === 'light' ? 'rgb(20, 23, 29)' : 'rgb(237, 240, 245)';
    await expect(page.locator('body')).toHaveCSS('color', text);
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ).toEqual([]);
    for (const name of [/^Overview/, /^CPU/, /^Disk/]) {
      await page.getByRole('tab', { name }).first().click();
      await expect.poll(() => overflow(page)).toBeLessThanOrEqual(0);
      const { width: chartWidth, height } = (await page
        .locator('[data-chart] canvas')
        .first()
        .boundingBox())!;
      expect(chartWidth).toBeGreaterThan(width / 3);
      expect(height).toBeGreaterThan(40);
    }
  });
}

test('prints dark on light, with the charts that were never on screen', async ({
  exported,
  open,
}) => {
  const page = await open(exported(SAMPLE), { colorScheme: 'dark' });
  const evidence = region(page, 'Evidence on the charts').locator('[data-chart]').first();
  const title = (await evidence.getAttribute('data-chart'))!;
  await expect(evidence).not.toBeInViewport();
  await page.pdf();
  expect(await paintedHeight(page, title, 0.5)).toBeGreaterThan(0);
  await page.emulateMedia({ media: 'print' });
  await expect(page.locator('body')).toHaveCSS('color', 'rgb(20, 23, 29)');
});

test('gives the verdict and advice without scripts, in its first 20 kB', async ({
  exported,
  open,
}) => {
  const { verdict } = reportOn(SAMPLE);
  const path = exported(SAMPLE);
  const page = await open(path, { javaScriptEnabled: false });
  await expect(page.getByRole('heading', { name: verdict.headline })).toBeVisible();
  await expect(page.getByRole('main')).toContainText(verdict.advice[0]!.text);
  expect(readFileSync(path, 'utf8').indexOf('</main>')).toBeLessThan(20_000);
});

test('keeps users’ text as text, with scripts and without', async ({ folder, exported, open }) => {
  const text = (label: string) => `</script></title><!--"$&<img src=x onerror=alert(1)>${label}`;
  const job = { ...JOB, name: text('job').replaceAll(' ', '_') };
  const entries = [...largeMachine(30)].map((entry) => ({
    ...entry,
    frame: { ...entry.frame!, job },
    machine: entry.machine && { ...entry.machine, cpuModel: text('cpu') },
  }));
  const file = writeEntries(join(folder, 'odd.stall'), entries);
  setTitle(file, text('title'));
  addMark(file, START_MS + 9000, text('mark'));
  const path = exported(file);
  for (const javaScriptEnabled of [true, false]) {
    const page = await open(path, { javaScriptEnabled });
    await expect(verdictOf(page)).toHaveCount(javaScriptEnabled ? 1 : 0);
    await expect(page).toHaveTitle(`${text('title')} · Stallwatch`);
    for (const expected of [text('title'), text('mark'), text('cpu'), job.name])
      await expect(page.getByText(expected).first()).toBeVisible();
    await expect(page.locator('img')).toHaveCount(0);
  }
});

test('has a policy that allows only its own script and style', async ({ exported, open }) => {
  const page = await open(exported(SAMPLE));
  await expect(page.locator('meta[http-equiv]')).toHaveAttribute(
    'content',
    /^default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+'; font-src data:;/,
  );
});

test('fits a large machine into 2 MB, with a spike and the exact verdict', async ({
  folder,
  exported,
  open,
}) => {
  test.slow();
  function* entries() {
    for (const entry of largeMachine(3 * 3600)) {
      if (entry.number === 5400) entry.frame!.values['job.read'] = 9e9;
      yield entry;
    }
  }
  const file = writeEntries(join(folder, 'long.stall'), entries());
  const path = exported(file);
  expect(statSync(path).size).toBeLessThanOrEqual(2_000_000);
  const page = await open(path);
  await expect(verdictOf(page)).toContainText(reportOn(file).verdict.headline);
  await expect(page.getByRole('contentinfo')).toContainText(/mean, lowest and highest of \d+ s/);
  await chart(page, 'Disk').scrollIntoViewIfNeeded();
  await expect(chart(page, 'Disk')).toContainText('10 GB/s');
  await page.getByRole('tab', { name: /^GPU 7/ }).click();
  await expect.poll(() => paintedHeight(page, 'Power', 0.5)).toBeGreaterThan(0.5);
});

test('points to a slowdown, and diagnoses it', async ({ folder, exported, open }) => {
  test.slow();
  const page = await open(exported(writeEntries(join(folder, 'night.stall'), night())));
  await expect(region(page, 'Slowdowns')).toContainText('70% slower for 20 min');
  await page.getByRole('button', { name: 'A slowdown cost 14 min' }).click();
  await expect(verdictOf(page)).toHaveAttribute('data-cause', 'disk-read');
});

test('shows only the range that was asked for', async ({ exported, open }) => {
  const range = ['--from', '25s', '--to', '45s'];
  const page = await open(exported(SAMPLE, ...range));
  await expect(verdictOf(page)).toContainText(reportOn(SAMPLE, ...range).verdict.headline);
  await expect(page.getByRole('banner')).toContainText(/(?<![\d.])2[01](\.\d)? s/);
  await expect(region(page, 'Marks')).toHaveCount(0);
});

test('opens on the last of several runs, and can show all', async ({ folder, exported, open }) => {
  const runs = [0, 20_000].map((from, at) => ({
    span: { from, to: from + 10_000 },
    command: null,
    jobName: null,
    exit: { code: at, signal: null },
    wallSeconds: 10 - at,
    closed: true,
  }));
  const span = { from: 0, to: 30_000 };
  const contents = { title: null, hostname: '', span, runs, times: 'clock', notes: [] };
  const details = JSON.stringify({ contents }).replaceAll('"', '""');
  const path = join(folder, 'runs.csv');
  writeFileSync(path, `elapsed,seconds,cpu.busy,details\n10,10,5,"${details}"\n30,10,95,{}\n`);
  const page = await open(exported(path));
  await expect(page.getByRole('tab', { name: /^CPU/ })).toContainText('95%');
  await expect(region(page, 'Recording')).toContainText('10 s, 9 s (failed)');
  await page.keyboard.press('f');
  await expect(page.getByRole('tab', { name: /^CPU/ })).toContainText('50%');
});

test('shows a log of GPUs without inventing times', async ({ folder, exported, open }) => {
  const log = join(folder, 'gpu.csv');
  const rows = Array.from(
    { length: 200 },
    (_, at) => `${at < 100 ? 99 : 20 + (at % 7)} %, 9000 MiB`,
  );
  writeFileSync(log, ['utilization.gpu [%], memory.used [MiB]', ...rows, ''].join('\n'));
  const page = await open(exported(log));
  await expect(verdictOf(page)).toContainText(reportOn(log).verdict.headline);
  await expect(page.getByRole('banner')).toContainText(/GPU log.*\d samples/);
  await expect(region(page, 'Findings')).toContainText('only the GPUs');
  await expect(page.locator('#root')).not.toContainText(/1970|\d\d:\d\d/);
  await dragAcross(page, 'GPU', 0.05, 0.45);
  await expect(verdictOf(page)).toHaveAttribute('data-cause', 'gpu-bound');
});
