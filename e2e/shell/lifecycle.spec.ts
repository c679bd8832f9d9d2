import { expect, test } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { DIST } from '../../scripts/paths.mjs';
import { isAlive, processTree, readProc } from '../support/process-tree';
import { electronCommand } from '../support/runtime';
import { DEBUGGING_SWITCH, spawnApp } from '../support/spawn-app';
import { waitForFigures } from '../support/updates';

const CLI = join(DIST, 'cli.cjs');
const appCommand = (args: string[]) =>
  electronCommand(join(DIST, 'main.cjs'), test.info().outputPath('profile'), args);

test.skip(process.platform !== 'linux', 'These read /proc and unset DISPLAY.');

for (const ending of ['closing the window', 'SIGTERM', 'SIGKILL'] as const) {
  test(`no process is left after ${ending}`, async () => {
    const app = spawnApp(appCommand([DEBUGGING_SWITCH]));
    try {
      const page = await app.attach();
      await waitForFigures(page);
      // Starts the history's writer and the library's workers too.
      await page.evaluate(async () => {
        await window.stallwatch.removeRecording('history');
        await window.stallwatch.listRecordings();
      });
      const pids = processTree(app.pid);
      expect(pids.some((pid) => readProc(pid, 'cmdline').includes('NodeService'))).toBe(true);
      if (ending === 'closing the window') await page.close();
      else process.kill(app.pid, ending);
      await expect.poll(() => pids.filter(isAlive)).toEqual([]);
    } finally {
      await app.stop();
    }
  });
}

test('a bad flag exits 2 and names it', () => {
  const { executable, args } = appCommand(['--interval', 'soon']);
  const { status, stderr } = spawnSync(executable, args, { encoding: 'utf8', timeout: 30_000 });
  expect(stderr).toMatch(/^stallwatch: .*interval/m);
  expect(status).toBe(2);
});

test('a missing file or a mistyped command exits 2 with one line', () => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'recrod'], { encoding: 'utf8' });
  expect(stderr).toBe('stallwatch: There is no command or file "recrod". See stallwatch --help.\n');
  expect(status).toBe(2);
});

test('bare `stallwatch` opens the app, and takes it along when ended', async () => {
  const cli = spawnApp(
    { executable: process.execPath, args: [CLI] },
    { XDG_CONFIG_HOME: test.info().outputPath('config') },
  );
  const commands = () => processTree(cli.pid).map((pid) => readProc(pid, 'cmdline'));
  let pids: number[];
  try {
    await expect.poll(commands).toContainEqual(expect.stringContaining('NodeService'));
  } finally {
    pids = processTree(cli.pid);
    await cli.stop();
  }
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

for (const [lacking, env, remedy] of [
  ['a display', { DISPLAY: '', WAYLAND_DISPLAY: '' }, 'stallwatch record'],
  ['a runtime', { ELECTRON_OVERRIDE_DIST_PATH: DIST }, 'correct it or unset it'],
] as const) {
  test(`bare \`stallwatch\` without ${lacking} gives the remedy in one line`, () => {
    const { status, stderr } = spawnSync(process.execPath, [CLI], {
      encoding: 'utf8',
      env: { ...process.env, ...env },
    });
    expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(remedy)]);
    expect(status).toBe(2);
  });
}
