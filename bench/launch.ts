import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from 'simple-statistics';
import { electronCommand } from '../e2e/support/runtime';
import { DEBUGGING_SWITCH, spawnApp } from '../e2e/support/spawn-app';
import { ROOT } from '../scripts/paths.mjs';
import type { Benchmark } from './benchmark';
import type { Stage } from './stage';
import { APP } from './subjects';

/** Attaching the debugger any sooner would slow the launch that it came to time. */
const UNDISTURBED_MS = 3000;

/** From starting the process to the page's performance entry of this name. */
async function timeLaunch(stage: Stage, script: string, entry: string): Promise<number> {
  const command = electronCommand(script, join(stage.dir, entry), [DEBUGGING_SWITCH]);
  const startedAt = Date.now();
  const app = spawnApp(command);
  const giveBack = stage.adopt(app.pid);
  await sleep(UNDISTURBED_MS);
  const page = await app.attach();
  const reachedAt = await page.waitForFunction((name) => {
    const [found] = performance.getEntriesByName(name);
    return found ? performance.timeOrigin + found.startTime : 0;
  }, entry);
  const elapsedMs = (await reachedAt.jsonValue()) - startedAt;
  await app.stop();
  giveBack();
  return elapsedMs;
}

export const launch: Benchmark = async (stage, { launches }) => {
  const emptyWindow = join(ROOT, 'bench/empty-window.cjs');
  const pairs: { empty: number; ours: number }[] = [];
  for (let round = 0; round <= launches; round++) {
    const empty = await timeLaunch(stage, emptyWindow, 'first-contentful-paint');
    const ours = await timeLaunch(stage, APP, 'first-figures');
    const note = round === 0 ? ' (creates the profiles; not counted)' : '';
    console.log(`  empty ${empty.toFixed(0)} ms, Stallwatch ${ours.toFixed(0)} ms${note}`);
    if (round > 0) pairs.push({ empty, ours });
  }
  const empty = median(pairs.map((pair) => pair.empty));
  const ours = median(pairs.map((pair) => pair.ours));
  const limit = 1.5 * empty + 300;
  return [
    {
      what: 'Launch to first figures',
      figure: `${ours.toFixed(0)} ms, median of ${launches}`,
      target: `≤ 1.5 × ${empty.toFixed(0)} + 300 = ${limit.toFixed(0)} ms`,
      met: ours <= limit,
    },
  ];
};
