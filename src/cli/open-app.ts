import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import {
  findRuntime,
  hasDisplay,
  runtimeEnvironment,
  sandboxSwitches,
} from './electron-runtime.mjs';

/** Opens the desktop app with these flags. Resolves to its exit status once it has closed. */
export async function openApp(args: string[]): Promise<number> {
  if (!hasDisplay()) {
    throw new Error(
      'There is no display to open a window on: set DISPLAY, or use `stallwatch record` in this terminal.',
    );
  }
  const runtime = findRuntime(join(__dirname, '..'));
  if (!runtime) {
    throw new Error(
      'No Electron runtime was found: run `npm start` in the checkout, or set ELECTRON_OVERRIDE_DIST_PATH to one.',
    );
  }
  const app = spawn(
    runtime.executable,
    [...sandboxSwitches(runtime), join(__dirname, 'main.cjs'), ...args],
    { stdio: 'inherit', env: runtimeEnvironment() },
  );
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.kill(signal));
  const [status, signal] = (await once(app, 'exit')) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
