import { ensureBuilt } from './bundles.mjs';
import { run, script } from './run.mjs';
import { displayNeeds, ensureElectron } from './setup/app.mjs';
import { ensureDisplay } from './setup/display.mjs';
import { ensurePyTorch } from './setup/python.mjs';
import { BROWSER_NEEDS, COMPILER_NEEDS, LOAD_NEEDS, PEER_NEEDS } from './setup/system-packages.mjs';

script(async () => {
  if (process.platform !== 'linux')
    throw new Error('The benchmarks read /proc: run them on Linux.');
  ensureElectron([
    ...displayNeeds(),
    ...BROWSER_NEEDS,
    ...COMPILER_NEEDS,
    ...LOAD_NEEDS,
    ...PEER_NEEDS,
  ]);
  ensurePyTorch();
  await ensureBuilt();
  const stopDisplay = await ensureDisplay('1920x1080x24');
  try {
    run(process.execPath, ['--import', 'tsx', 'bench/main.ts', ...process.argv.slice(2)]);
  } finally {
    stopDisplay();
  }
});
