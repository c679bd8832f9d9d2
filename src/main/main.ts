import { app, session } from 'electron';
import { join } from 'node:path';
import { parseAppArguments } from '../node/flags';
import { Monitor } from '../node/monitor';
import type { Update } from '../shared/api';
import { registerAppScheme, serveBundle } from './app-protocol';
import { connectPage } from './connect-page';
import { reduceFootprint } from './footprint';
import { disableNetworking, lockDownSession } from './lockdown';
import { clearDefaultMenu, installMenu } from './menu';
import { utilityChild } from './utility-child';
import { openWindow } from './window';

const EXIT_MISUSE = 2;

async function start(): Promise<void> {
  const flags = parseAppArguments(process.argv.slice(1), { hasScript: process.defaultApp }).flags;
  // Started from a script rather than a package, the app would share Electron's own profile.
  app.setName('Stallwatch');
  // Windows shows notifications only from an app that has an id.
  if (process.platform === 'win32') app.setAppUserModelId('app.stallwatch');
  reduceFootprint();
  registerAppScheme();
  disableNetworking();
  clearDefaultMenu();
  await app.whenReady();

  // The sampler goes first, so that its first interval passes while the window opens.
  let publish: ((update: Update) => void) | null = null;
  const monitor = new Monitor({
    feeds: 'window',
    ...flags,
    launchSampler: utilityChild(join(__dirname, 'sampler.cjs'), 'Stallwatch sampler'),
    launchNvmlReader: utilityChild(join(__dirname, 'nvml-reader.cjs'), 'Stallwatch GPU reader'),
    onUpdate: (update) => publish?.(update),
  });
  app.on('will-quit', () => monitor.stop());
  app.on('window-all-closed', () => app.quit());

  lockDownSession(session.defaultSession);
  serveBundle(join(__dirname, 'renderer'));
  publish = connectPage(openWindow(join(__dirname, 'preload.cjs')), monitor, flags.root);
  installMenu({ devTools: !app.isPackaged });
}

start().catch((error: Error) => {
  console.error(`stallwatch: ${error.message}`);
  app.exit(EXIT_MISUSE);
});
