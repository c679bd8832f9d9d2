import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { median } from 'simple-statistics';
import { launchBrowser } from '../e2e/html/browser';
import { largeRecording } from '../test/support/large-machine';
import type { Benchmark, Result } from './benchmark';
import { output } from './references';
import { CLI } from './subjects';

const TRIES = 3;
const WEEK_IN_DAYS = 7;
const MOST = { megabytes: 2, exportSeconds: 3, openSeconds: 1.5 };

async function medianOf(measure: (attempt: number) => Promise<number>): Promise<number> {
  const figures: number[] = [];
  while (figures.length < TRIES) figures.push(await measure(figures.length));
  return median(figures);
}

/** From the start of loading, in a new browser, until the verdict and a chart's scale are there. */
async function secondsToOpen(path: string): Promise<number> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ offline: true });
    await page.goto(pathToFileURL(path).href, { waitUntil: 'commit' });
    const shown = await page.waitForFunction(
      () => document.querySelector('[data-chart] svg text') && performance.now(),
    );
    return Number(await shown.jsonValue()) / 1000;
  } finally {
    await browser.close();
  }
}

async function measure(folder: string, hours: number): Promise<Result[]> {
  const recording = largeRecording(hours);
  const pageOf = (attempt: number) => join(folder, `${hours}-${attempt}.html`);
  const exportSeconds = await medianOf(async (attempt) => {
    const began = performance.now();
    await output(process.execPath, [CLI, 'export', recording, '--out', pageOf(attempt)]);
    return (performance.now() - began) / 1000;
  });
  const openSeconds = await medianOf(() => secondsToOpen(pageOf(0)));
  const result = (what: string, figure: number, most: number, unit: string): Result => ({
    what: `HTML snapshot of ${hours} h: ${what}`,
    figure: `${figure.toFixed(2)} ${unit}`,
    target: `≤ ${most} ${unit}`,
    met: figure <= most,
  });
  return [
    result('size', statSync(pageOf(0)).size / 1e6, MOST.megabytes, 'MB'),
    result('export', exportSeconds, MOST.exportSeconds, 's'),
    result('open', openSeconds, MOST.openSeconds, 's'),
  ];
}

/** The HTML export of a made-up recording on 64 cores and 8 GPUs, and of one seven times as long. */
export const snapshot: Benchmark = async (stage, { hours }) => [
  ...(await measure(stage.dir, hours)),
  ...(await measure(stage.dir, hours * WEEK_IN_DAYS)),
];
