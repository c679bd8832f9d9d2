import { chromium, type Page } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { runtimeEnvironment } from '../../src/cli/electron-runtime.mjs';
import type { Command } from './runtime';

export const DEBUGGING_SWITCH = '--remote-debugging-port=0';

export interface SpawnedApp {
  pid: number;
  /** Needs `DEBUGGING_SWITCH` among the arguments. */
  attach: () => Promise<Page>;
  stop: () => Promise<void>;
}

/** Starts Electron as a user would. Playwright's launcher needs the inspector, and costs CPU. */
export function spawnApp({ executable, args }: Command, env?: Record<string, string>): SpawnedApp {
  const child = spawn(executable, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...runtimeEnvironment(), ...env },
  });
  const exited = once(child, 'exit');
  let log = '';
  const endpoint = new Promise<string>((resolve) => {
    child.stderr.on('data', (chunk) => {
      log += chunk;
      const [, url] = /DevTools listening on (\S+)\s/.exec(log) ?? [];
      if (url) resolve(url);
    });
  });
  return {
    pid: child.pid as number,
    async attach() {
      const url = await Promise.race([endpoint, exited.then(() => null)]);
      if (!url) throw new Error(`${executable} exited at start:\n${log}`);
      const [context] = (await chromium.connectOverCDP(url)).contexts();
      if (!context) throw new Error(`${executable} has no browser context`);
      return context.pages()[0] ?? context.waitForEvent('page');
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}
