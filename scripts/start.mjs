import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensureBuilt } from './bundles.mjs';
import { DIST } from './paths.mjs';
import { script } from './run.mjs';
import { ensureElectron } from './setup/app.mjs';

script(async () => {
  ensureElectron();
  await ensureBuilt();
  // The CLI reads this process's arguments, and with no command among them opens the app.
  await import(pathToFileURL(join(DIST, 'cli.cjs')).href);
});
