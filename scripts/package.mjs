import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuilt } from './bundles.mjs';
import { DIST, ROOT } from './paths.mjs';
import { runTool, script } from './run.mjs';
import { ensureElectron } from './setup/app.mjs';

script(async () => {
  if (DIST !== join(ROOT, 'dist')) throw new Error('Packaging reads dist/: unset STALLWATCH_DIST.');
  const { dir } = ensureElectron();
  await ensureBuilt();
  const version = readFileSync(join(dir, 'version'), 'utf8').trim();
  runTool('electron-builder', [
    '--publish=never',
    `-c.electronDist=${dir}`,
    `-c.electronVersion=${version}`,
    ...process.argv.slice(2),
  ]);
});
