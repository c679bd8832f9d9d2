import { expect } from '@playwright/test';
import { collectUpdates } from '../support/updates';
import { test } from './fixtures';

const AWAY_MS = 2000;

for (const [leave, comeBack] of [
  ['minimize', 'restore'],
  ['hide', 'show'],
] as const) {
  test(`after ${leave} the page gets nothing, and on ${comeBack} all it missed`, async ({
    running: { app, page },
  }) => {
    const updates = await collectUpdates(page);
    await page.evaluate(() => globalThis.window.stallwatch.watchProcesses(true));
    const window = await app.browserWindow(page);
    const leftAt = await window.evaluate(
      (it, leave) =>
        new Promise<number>((resolve) => it.once(leave, () => resolve(Date.now()))[leave]()),
      leave,
    );
    // By the samples' own times, since what was sent before it left may arrive at any time.
    await expect
      .poll(() =>
        page.evaluate(async () => (await globalThis.window.stallwatch.historyStatus()).span?.to),
      )
      .toBeGreaterThan(leftAt + AWAY_MS);
    const whileAway = await updates();
    expect(whileAway.filter(({ frame }) => frame && frame.time > leftAt)).toEqual([]);

    await window.evaluate((it, comeBack) => it[comeBack](), comeBack);
    const since = async () => (await updates()).slice(whileAway.length);
    await expect.poll(async () => (await since()).some((it) => it.processes)).toBe(true);
    const caughtUp = (await since()).find(({ history }) => history);
    expect(caughtUp?.state).toMatchObject({ intervalMs: 200, sampler: 'running' });
    expect(caughtUp?.history?.rows.filter(({ start }) => start > leftAt)).not.toEqual([]);
  });
}

test('the page is never smaller than 900×600', async ({ running: { app, page } }) => {
  const window = await app.browserWindow(page);
  await window.evaluate((it) => it.setSize(100, 100));
  await expect.poll(() => page.evaluate(() => [innerWidth, innerHeight])).toEqual([900, 600]);
});
