import { chromium, type Browser } from '@playwright/test';
import { execFileSync } from 'node:child_process';

/** Chromium would otherwise call its maker's servers by itself. */
const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-quic'];

/** The system's Chromium, or the browser that `STALLWATCH_BROWSER` names. */
export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.STALLWATCH_BROWSER ??
    execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: QUIET });
}
