import { expect } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, processTree } from '../support/process-tree';
import { DEBUGGING_SWITCH, spawnApp } from '../support/spawn-app';
import { collectUpdates, waitForFigures } from '../support/updates';
import { commandIn, QUICK_FLAGS, test } from './fixtures';

test.skip(
  !existsSync('/dev/fuse') || spawnSync('unshare', ['-m', 'true']).status !== 0,
  'Needs root and FUSE, to mount a disk that never answers.',
);

// The first passes for a local disk, so the writer is a thread. For the second it is a process.
for (const type of ['fuse', 'fuse.sshfs'])
  test(`a dead ${type} disk is shown, and stops neither sampling nor quitting`, async ({
    home,
  }) => {
    test.setTimeout(120_000);
    const config = join(home.profile, 'config');
    mkdirSync(config, { recursive: true });
    writeFileSync(join(config, 'user-dirs.dirs'), `XDG_DOWNLOAD_DIR="${home.dataFolder}/out"\n`);
    // This shell holds the mount open and never serves it, in a namespace that goes when it does.
    const script = `exec 3<>/dev/fuse && mount -i -t ${type} -o fd=3,rootmode=40000,user_id=0,group_id=0 dead "$0" && "$@" 3<&-`;
    const { executable, args } = commandIn(home, [DEBUGGING_SWITCH, ...QUICK_FLAGS]);
    const shell = spawnApp(
      {
        executable: 'unshare',
        args: ['-m', 'sh', '-c', `${script}; :`, home.dataFolder, executable, ...args],
      },
      { ...home.env, XDG_CONFIG_HOME: config },
    );
    try {
      const page = await shell.attach();
      await waitForFigures(page);
      const updates = await collectUpdates(page);
      await page.evaluate(() => {
        const range = { from: -Infinity, to: Infinity };
        void window.stallwatch.listRecordings();
        void window.stallwatch.exportRecording({ id: 'history', range, format: 'csv' });
      });
      await expect(page.getByRole('button', { name: /history is not being saved/ })).toBeVisible({
        timeout: 40_000,
      });
      const warnedAt = Date.now();
      await expect
        .poll(async () => (await updates()).findLast(({ frame }) => frame)?.frame?.time)
        .toBeGreaterThan(warnedAt);

      const [, ...processes] = processTree(shell.pid);
      process.kill(processes[0] as number, 'SIGTERM');
      await expect.poll(() => processes.filter(isAlive), { timeout: 40_000 }).toEqual([]);
    } finally {
      const [, app] = processTree(shell.pid);
      if (app) process.kill(app, 'SIGKILL');
      await shell.stop();
    }
  });
