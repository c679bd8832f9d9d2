import type { Page } from '@playwright/test';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from 'simple-statistics';
import { launchApp } from '../e2e/support/app';
import { waitForFigures } from '../e2e/support/updates';
import { drop } from '../e2e/ui/support/library';
import { largeRecording } from '../test/support/large-machine';
import type { Benchmark, Result } from './benchmark';

const OPEN_MS = 500;
const MOVE_MS = 100;
const WEEK_HOURS = 168;
const SIZE = { width: 1280, height: 820 };

/** Milliseconds from an input to the paint of each stage of its result. */
interface Timing {
  first: number;
  refined: number;
  judged: number;
}

/** Times the next input, in the page. Text, since the compiler's helpers do not exist there. */
const TIME_NEXT_INPUT = `globalThis.timing = new Promise((resolve) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const until = (selector) => new Promise((done) => {
    const check = () => document.querySelector(selector) && (observer.disconnect(), done());
    const observer = new MutationObserver(check);
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    check();
  });
  const listening = new AbortController();
  async function measure({ timeStamp }) {
    listening.abort();
    const since = () => painted().then(() => performance.now() - timeStamp);
    const first = await since();
    const ready = 'header:has([data-testid=source]) [aria-label=Timeline][aria-busy=false]';
    const refined = document.querySelector(ready) ? first : await until(ready).then(since);
    const judged = await until('[data-testid=verdict][aria-busy=false]').then(since);
    resolve({ first, refined, judged });
  }
  for (const type of ['keydown', 'wheel', 'pointerup', 'drop'])
    addEventListener(type, measure, { capture: true, passive: true, signal: listening.signal });
}); null`;

async function timed(page: Page, act: () => Promise<unknown>): Promise<Timing> {
  await page.evaluate(TIME_NEXT_INPUT);
  await act();
  return page.evaluate<Timing>('timing');
}

/** From a week down to single samples and back, with pans and jumps at every depth. */
async function tour(page: Page): Promise<Timing[]> {
  const chart = page.getByRole('slider', { name: 'CPU over time' });
  const strip = page.getByRole('slider', { name: 'Time on show' });
  const key = (name: string) => () => page.keyboard.press(name);
  const wheel = (x: number, y: number) => () => page.mouse.wheel(x, y);
  const timings: Timing[] = [];
  await chart.hover();
  for (let depth = 0; depth < 17; depth++) {
    for (const act of depth % 2 ? [wheel(0, -240), wheel(300, 0)] : [key('w'), key('a')])
      timings.push(await timed(page, act));
  }
  for (let depth = 0; depth < 17; depth++) timings.push(await timed(page, key('s')));
  for (const x of [100, 300, 500])
    timings.push(await timed(page, () => strip.click({ position: { x, y: 20 } })));
  return timings;
}

/** In a new app each time, so that the file is dropped on a window that has read none. */
async function withOpened<Value>(path: string, use: (page: Page, opening: Timing) => Value) {
  const { page, close } = await launchApp({ args: ['--no-job'], size: SIZE });
  try {
    await waitForFigures(page);
    await sleep(2000);
    return await use(page, await timed(page, () => drop(page, [path])));
  } finally {
    await close();
  }
}

function told(times: number[]): string {
  return `${median(times).toFixed(0)} ms, at worst ${Math.max(...times).toFixed(0)}`;
}

function untargeted(what: string, times: number[]): Result {
  return { what, figure: told(times), target: 'none', met: true };
}

/** Opening and moving through recordings of 64 cores and 8 GPUs, in the real window. */
export const viewing: Benchmark = async (_, { launches }) => {
  const [hourFile, weekFile] = [largeRecording(1), largeRecording(WEEK_HOURS)];
  const [hour, week]: [number[], number[]] = [[], []];
  const openingOf = (path: string) => withOpened(path, (_, { refined }) => refined);
  for (let launch = 0; launch < launches; launch++) {
    hour.push(await openingOf(hourFile));
    week.push(await openingOf(weekFile));
  }
  const moves = await withOpened(weekFile, tour);
  const stage = (name: keyof Timing) => moves.map((timing) => timing[name]);
  return [
    untargeted('Open 1 hour to its first chart', hour),
    {
      what: 'Open 7 days to its first chart',
      figure: told(week),
      target: `≤ ${OPEN_MS} ms and ≤ 2× 1 hour, median of ${launches}`,
      met: median(week) <= Math.min(OPEN_MS, 2 * median(hour)),
    },
    untargeted('Zoom or pan, to the first paint', stage('first')),
    {
      what: 'Zoom or pan, to full detail',
      figure: told(stage('refined')),
      target: `≤ ${MOVE_MS} ms, each of ${moves.length}`,
      met: Math.max(...stage('refined')) <= MOVE_MS,
    },
    untargeted('Zoom or pan, to its verdict', stage('judged')),
  ];
};
