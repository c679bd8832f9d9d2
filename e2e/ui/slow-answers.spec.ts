import { expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REQUEST_CHANNEL, type BridgeRequests } from '../../src/preload/channels';
import type { RunningApp } from '../support/app';
import { chooseSpan, figure, processRowOf, settled, test } from './support/fixtures';
import { button, drop } from './support/library';
import { at, writeNight } from './support/night';

type Handler = (event: unknown, name: string, payload: unknown) => Promise<unknown>;

test.describe.configure({ timeout: 180_000 });

/** Keeps back the real answer to the next such request, as a slow disk would. */
async function holdNext({ app }: RunningApp, request: keyof BridgeRequests) {
  const hold = await app.evaluateHandle(
    ({ ipcMain }, [channel, held]) => {
      // Electron has no public way to read a handler back.
      const handlers = Reflect.get(ipcMain, '_invokeHandlers') as Map<string, Handler>;
      const handle = handlers.get(channel)!;
      const state = { asked: false, release: () => {} };
      const released = new Promise<void>((resolve) => (state.release = resolve));
      handlers.set(channel, async (event, name, payload) => {
        const answer = handle(event, name, payload);
        if (name === held && !state.asked) {
          state.asked = true;
          await released;
        }
        return answer;
      });
      return state;
    },
    [REQUEST_CHANNEL, request] as const,
  );
  return {
    asked: () => expect.poll(() => hold.evaluate(({ asked }) => asked)).toBe(true),
    release: () => hold.evaluate(({ release }) => release()),
  };
}

const SLOW_THEN_FAST = { from: at(3, 5), to: at(3, 22) };

function writeLog(folder: string): string {
  const path = join(folder, 'gpu.csv');
  writeFileSync(path, `index, utilization.gpu [%]\n${'0, 20 %\n'.repeat(50)}`);
  return path;
}

test('a slow import shows progress, and does not displace what was opened since', async ({
  open,
}) => {
  const running = await open({ args: ['--no-job'] });
  const { page, downloads } = running;
  const reading = await holdNext(running, 'addPaths');
  await drop(page, [writeLog(downloads)]);
  await expect(page.locator('[data-state="working"]')).toContainText('gpu.csv');

  await drop(page, [writeNight('new', join(downloads, 'night.stall'), SLOW_THEN_FAST)]);
  await expect(page.getByTestId('source')).toContainText('night.stall');
  await reading.release();
  await expect(page.getByRole('status')).toContainText('gpu.csv has been read');
  await expect(page.locator('[data-state="working"]')).toHaveCount(0);
  await expect(page.getByTestId('source')).toContainText('night.stall');
  await button(page, 'Open').click();
  await expect(page.getByTestId('source')).toContainText('gpu.csv');
});

test('nothing is said of a file, or of the wrong time, while answers are on their way', async ({
  open,
}) => {
  const running = await open({ args: ['--no-job'] });
  const { page, downloads } = running;
  const verdict = page.getByTestId('verdict');
  const outline = await holdNext(running, 'outlineRecording');
  const report = await holdNext(running, 'reportOnRecording');
  await drop(page, [writeNight('new', join(downloads, 'night.stall'), SLOW_THEN_FAST)]);
  await expect(page.getByRole('main')).toHaveText('Reading night.stall…');
  await outline.release();

  await report.asked();
  await chooseSpan(page, '1 min');
  for (let press = 0; press < 9; press++)
    await page.getByRole('slider', { name: 'Time on show' }).press('PageDown');
  await expect(figure(page, 'job.steps')).toHaveText('10/s');
  await expect(verdict).toHaveAttribute('data-cause', 'judging');
  await report.release();
  await settled(page);
  await expect(verdict).toContainText('03:21:00–03:22:00');
  await expect(verdict).toHaveAttribute('data-cause', 'gpu-bound');

  await page.keyboard.press('2');
  await expect(processRowOf(page, 4121)).toBeVisible();
  const listing = await holdNext(running, 'processesAt');
  await drop(page, [writeLog(downloads)]);
  await listing.asked();
  await expect(processRowOf(page, 4121)).toHaveCount(0);
  await listing.release();
});
