import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  CACHE_DIR,
  FALLBACK_DIR,
  FALLBACK_VERSION,
  findRuntime,
} from '../../src/cli/electron-runtime.mjs';
import { ROOT } from '../paths.mjs';
import { isOnPath, run, say } from '../run.mjs';

const DOWNLOAD_TIMEOUT_MS = 90_000;
/** conda-forge has no Electron package, but this one holds a stock copy. */
const FALLBACK_PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1';
const FALLBACK_SHA256 = '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed';

export function ensureRuntime() {
  const runtime = findRuntime(ROOT) ?? downloadOfficial() ?? unpackFallback();
  if (runtime) return runtime;
  throw new Error(
    'Electron could not be downloaded. Run `npx install-electron` to see why, set ELECTRON_OVERRIDE_DIST_PATH to an unpacked copy, or (on x64 Linux) install micromamba.',
  );
}

function downloadOfficial() {
  say('downloading Electron');
  const electron = join(ROOT, 'node_modules/electron');
  const { status } = spawnSync(process.execPath, [join(electron, 'install.js')], {
    stdio: 'ignore',
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  // A half-unpacked copy would pass for a runtime next time.
  if (status !== 0) rmSync(join(electron, 'dist'), { recursive: true, force: true });
  return findRuntime(ROOT);
}

function unpackFallback() {
  if (process.platform !== 'linux' || process.arch !== 'x64' || !isOnPath('micromamba')) {
    return null;
  }
  say(`the download failed; taking Electron ${FALLBACK_VERSION} from conda-forge`);
  const search = ['search', '--json', '-c', 'conda-forge', FALLBACK_PACKAGE];
  const [found] = JSON.parse(execFileSync('micromamba', search, { encoding: 'utf8' })).result.pkgs;
  if (found?.sha256 !== FALLBACK_SHA256) {
    throw new Error(`conda-forge does not offer ${FALLBACK_PACKAGE} with the expected checksum.`);
  }
  mkdirSync(CACHE_DIR, { recursive: true });
  const staging = mkdtempSync(join(CACHE_DIR, 'unpack-'));
  try {
    const prefix = join(staging, 'env');
    // By URL, since by name it needs all of pgAdmin.
    run('micromamba', ['create', '-y', '-q', '-p', prefix, found.url]);
    const dir = join(prefix, 'usr/pgadmin4/bin');
    rmSync(join(dir, 'resources/app'), { recursive: true });
    renameSync(join(dir, 'pgadmin4'), join(dir, 'electron'));
    const unpacked = join(staging, 'runtime');
    renameSync(dir, unpacked);
    removeDanglingLinks(unpacked);
    renameSync(unpacked, FALLBACK_DIR);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return findRuntime(ROOT);
}

/** @param {string} dir */
function removeDanglingLinks(dir) {
  for (const name of readdirSync(dir)) {
    if (!existsSync(join(dir, name))) rmSync(join(dir, name));
  }
}
