import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../paths.mjs';
import { run, say } from '../run.mjs';

/**
 * @param {string} lockFile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function lockedPackages(lockFile) {
  const path = join(ROOT, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

/** Installs from the lock file unless node_modules already matches it. */
export function ensureDependencies() {
  const installed = lockedPackages('node_modules/.package-lock.json');
  const current = Object.entries(lockedPackages('package-lock.json')).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
  if (current) return;
  say('installing npm dependencies');
  // Unlike `npm ci`, this keeps what is already right, a downloaded Electron included.
  run('npm', ['install', '--no-save', '--include=dev', '--no-audit', '--no-fund']);
}
