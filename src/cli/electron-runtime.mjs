// Plain JavaScript, since the set-up scripts use it before anything is installed or built.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export const CACHE_DIR = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'stallwatch',
);
export const FALLBACK_VERSION = '41.1.0';
export const FALLBACK_DIR = join(CACHE_DIR, `electron-${FALLBACK_VERSION}`);

const EXECUTABLE =
  { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[
    /** @type {string} */ (process.platform)
  ] ?? 'electron';

/** @typedef {{ dir: string, executable: string }} Runtime */

/**
 * The override, else the official download, else the cached fallback. Never downloads.
 * @param {string} packageRoot
 * @returns {Runtime | null}
 */
export function findRuntime(packageRoot) {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const dirs = override
    ? [override]
    : [join(packageRoot, 'node_modules/electron/dist'), FALLBACK_DIR];
  const dir = dirs.find((candidate) => existsSync(join(candidate, EXECUTABLE)));
  if (override && !dir) {
    throw new Error(
      `ELECTRON_OVERRIDE_DIST_PATH names ${override}, which holds no ${EXECUTABLE}: correct it or unset it.`,
    );
  }
  return dir ? { dir, executable: join(dir, EXECUTABLE) } : null;
}

export function hasDisplay() {
  return (
    process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
  );
}

/**
 * Chromium refuses to sandbox root. Anyone else keeps the sandbox, or is told how to allow it.
 * @param {Runtime} runtime
 * @returns {string[]}
 */
export function sandboxSwitches(runtime) {
  if (process.platform !== 'linux') return [];
  if (process.getuid?.() === 0) return ['--no-sandbox'];
  const helper = join(dirname(runtime.executable), 'chrome-sandbox');
  if (isSetuidRoot(helper) || allowsUserNamespaces()) return [];
  throw new Error(
    `Chromium's sandbox cannot start, as this system restricts user namespaces. Run: sudo chown root '${helper}' && sudo chmod 4755 '${helper}'`,
  );
}

/** @param {string} file */
function isSetuidRoot(file) {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.uid === 0 && (stats.mode & 0o4000) !== 0;
}

function allowsUserNamespaces() {
  // Ubuntu lets the probe below create a namespace, then denies Chromium the use of it.
  const appArmor = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
  if (existsSync(appArmor) && readFileSync(appArmor, 'utf8').trim() === '1') return false;
  // Without `unshare` the status is null, and Chromium gets to try.
  return !spawnSync('unshare', ['--user', 'true']).status;
}

/** Editors built on Electron leave this set in their terminals, which would start plain Node. */
export function runtimeEnvironment() {
  const env = { ...process.env };
  delete env.ELECTRON_RUN_AS_NODE;
  return /** @type {Record<string, string>} */ (env);
}
