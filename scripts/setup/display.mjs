import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasDisplay } from '../../src/cli/electron-runtime.mjs';

/** Room for a 4K window and its frame. */
const LARGE_SCREEN = '3900x2260x24';

/**
 * Without a display, starts a virtual one and points DISPLAY at it. Returns the way to stop it.
 * @param {string} [screen]
 * @returns {Promise<() => void>}
 */
export async function ensureDisplay(screen = LARGE_SCREEN) {
  if (hasDisplay()) return () => {};
  const server = spawn(
    'Xvfb',
    ['-displayfd', '1', '-screen', '0', screen, '-nolisten', 'tcp', '-noreset'],
    { stdio: ['ignore', 'pipe', 'ignore'] },
  );
  const [number] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (!Buffer.isBuffer(number)) throw new Error('Xvfb did not start: run it by hand to see why.');
  process.env.DISPLAY = `:${String(number).trim()}`;

  // Minimising is the window manager's job. It exits when the server does.
  const manager = spawn('openbox', [], { stdio: 'ignore' });
  while (manager.exitCode === null && !hasWindowManager()) await sleep(20);
  return () => void server.kill();
}

function hasWindowManager() {
  const { stdout } = spawnSync('xprop', ['-root', '_NET_SUPPORTING_WM_CHECK']);
  return stdout.includes('window id');
}
