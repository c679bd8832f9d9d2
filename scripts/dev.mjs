import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasDisplay, runtimeEnvironment, sandboxSwitches } from '../src/cli/electron-runtime.mjs';
import { BUNDLE_NAMES, bundleOptions, prepareOutput } from './bundles.mjs';
import { DIST, ROOT } from './paths.mjs';
import { say, script } from './run.mjs';
import { ensureElectron } from './setup/app.mjs';

/** One edit can rebuild several bundles, and should restart the app once. */
const SETTLE_MS = 300;
const RELOAD_TRIGGER = join(DIST, '.reload');

/**
 * Builds a bundle, then again on each change. Resolves after the first build without errors.
 * @param {string} name
 * @param {() => void} onRebuilt
 */
async function watchBundle(name, onRebuilt) {
  const esbuild = await import('esbuild');
  let onBuilt = () => {};
  const firstBuild = new Promise((resolve) => (onBuilt = () => resolve(null)));
  /** @type {import('esbuild').Plugin} */
  const notify = {
    name: 'notify',
    setup: (build) => build.onEnd(({ errors }) => void (errors.length === 0 && onBuilt())),
  };
  const options = bundleOptions(name, 'development');
  await (await esbuild.context({ ...options, plugins: [notify] })).watch();
  await firstBuild;
  onBuilt = onRebuilt;
}

script(async () => {
  const runtime = ensureElectron();
  if (!hasDisplay()) throw new Error('There is no display to open a window on: set DISPLAY.');
  const args = [
    ...sandboxSwitches(runtime),
    ...['--require', join(ROOT, 'scripts/dev-reload.cjs')],
    join(DIST, 'main.cjs'),
    ...process.argv.slice(2),
  ];
  const env = { ...runtimeEnvironment(), STALLWATCH_RELOAD_TRIGGER: RELOAD_TRIGGER };

  /** @type {import('node:child_process').ChildProcess | undefined} */
  let app;
  /** @type {NodeJS.Timeout | undefined} */
  let settling;
  const reload = () => writeFile(RELOAD_TRIGGER, String(Date.now()));
  function restart() {
    clearTimeout(settling);
    settling = setTimeout(() => app?.kill(), SETTLE_MS);
  }

  prepareOutput(BUNDLE_NAMES);
  await reload();
  const onRebuilt = { renderer: reload, preload: reload, cli() {} };
  await Promise.all(
    BUNDLE_NAMES.map((name) => watchBundle(name, Reflect.get(onRebuilt, name) ?? restart)),
  );
  say('watching for changes; close the window to stop');
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
  process.on('exit', () => app?.kill());
  do {
    app = spawn(runtime.executable, args, { stdio: 'inherit', env });
    await once(app, 'exit');
  } while (app.killed);
  process.exit(app.exitCode ?? 1);
});
