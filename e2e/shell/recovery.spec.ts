import { expect, type ElectronApplication } from '@playwright/test';
import { Recording } from '../../src/core/recording/recording';
import { openRecordingFile } from '../../src/node/store/reader';
import { ALL_TIME } from '../../src/shared/frame';
import { collectUpdates } from '../support/updates';
import { test } from './fixtures';
import { historyFile, storedSpan } from './stored-history';

function samplerPid(app: ElectronApplication): Promise<number | undefined> {
  return app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Stallwatch sampler')?.pid,
  );
}

test('a killed sampler restarts and leaves a gap', async ({ running: { app, page } }) => {
  const updates = await collectUpdates(page);
  const killed = (await samplerPid(app)) as number;
  process.kill(killed, 'SIGKILL');
  const whileDown = Date.now() + 500;

  const states = async () => (await updates()).flatMap(({ state }) => state?.sampler ?? []);
  await expect.poll(states).toEqual(['running', 'restarting', 'running']);
  await expect
    .poll(async () => (await updates()).at(-1)?.frame?.time ?? 0)
    .toBeGreaterThan(whileDown);
  expect([killed, undefined]).not.toContain(await samplerPid(app));

  const [first] = await (await collectUpdates(page))();
  const recording = new Recording(first?.history);
  expect(recording.span?.from).toBeLessThan(whileDown);
  expect(recording.span?.to).toBeGreaterThan(whileDown);
  expect(recording.rowAt(whileDown)).toBeNull();
});

test('the history has every sample from before and after a kill of its writer', async ({
  home,
  running: { app, page, close },
}) => {
  const updates = await collectUpdates(page);
  await expect.poll(() => storedSpan(home), { timeout: 40_000 }).not.toBeNull();
  const writer = await app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Stallwatch history writer')?.pid,
  );
  process.kill(writer ?? ((await samplerPid(app)) as number), 'SIGKILL');
  const whileDown = Date.now() + 500;
  await expect.poll(() => storedSpan(home)?.to, { timeout: 40_000 }).toBeGreaterThan(whileDown);
  const times = (await updates()).flatMap(({ frame }) => frame?.time ?? []);
  await close();
  const { recording } = openRecordingFile(historyFile(home)).read(ALL_TIME);
  expect(times.length).toBeGreaterThan(0);
  expect(times.filter((time) => !recording.rowAt(time - 2))).toEqual([]);
});

test('a crashed page comes back with its history', async ({ running: { app, page } }) => {
  const [before] = await (await collectUpdates(page))();
  const sampler = await samplerPid(app);
  // Through the main process, since Playwright gives up on a page that has crashed.
  const after = await app.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0] as Electron.BrowserWindow;
    const reloaded = new Promise<void>((resolve) => webContents.once('did-finish-load', resolve));
    process.kill(webContents.getOSProcessId(), 'SIGKILL');
    await reloaded;
    return webContents.executeJavaScript(`new Promise((resolve) =>
      stallwatch.subscribe(({ history }) => history && resolve(history.rows[0].start)))`);
  });
  expect(after).toBe(before?.history?.rows[0]?.start);
  expect(await samplerPid(app)).toBe(sampler);

  const figures = () =>
    app.evaluate(({ webContents }) =>
      webContents
        .getAllWebContents()[0]
        ?.executeJavaScript('document.documentElement.dataset.figures'),
    );
  await expect.poll(figures).toBe('live');
});
