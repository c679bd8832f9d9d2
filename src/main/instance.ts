import { app } from 'electron';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { AppArguments } from '../node/flags';
import { draftBeside } from '../node/store/paths';

const launchSchema = z.object({ files: z.array(z.string()), ownWindow: z.boolean() });

/** `first` is handed later launches. `beside` has only its own window. */
export type Standing =
  { role: 'first' } | { role: 'beside'; whyNoHistory: string | null } | { role: 'handed-over' };

function canWrite(folder: string): boolean {
  const draft = draftBeside(join(folder, 'lock'));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, '.');
    } finally {
      rmSync(draft, { force: true });
    }
    return true;
  } catch {
    return false;
  }
}

/** Must run before the app is ready. A launch with flags always gets a window of its own. */
export function claimInstance({ flags, given, files }: AppArguments): Standing {
  const beside = (whyNoHistory: string | null): Standing => ({ role: 'beside', whyNoHistory });
  if (flags.root !== '/') return beside('History is not kept for --root.');
  const ownWindow = given.length > 0;
  if (app.requestSingleInstanceLock({ files, ownWindow })) return { role: 'first' };
  // Electron also refuses the lock where it cannot make it, and then nobody has been told.
  if (!canWrite(app.getPath('userData'))) return beside(null);
  return ownWindow
    ? beside('History is kept by the Stallwatch that was running before this one.')
    : { role: 'handed-over' };
}

/** Must run before the app is ready, as macOS sends the first file early. */
export function onLaterLaunch(listener: (files: string[]) => void): void {
  app.on('second-instance', (_event, _argv, _folder, data) => {
    const launch = launchSchema.safeParse(data).data;
    if (launch && !launch.ownWindow) listener(launch.files);
  });
  app.on('open-file', (event, path) => {
    event.preventDefault();
    listener([path]);
  });
  app.on('activate', () => listener([]));
}
