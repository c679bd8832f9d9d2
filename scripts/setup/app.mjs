import { hasDisplay } from '../../src/cli/electron-runtime.mjs';
import { ensureDependencies } from './dependencies.mjs';
import { ensureRuntime } from './runtime.mjs';
import { ELECTRON_NEEDS, ensureSystemPackages, VIRTUAL_DISPLAY_NEEDS } from './system-packages.mjs';

/**
 * Gets everything that running Electron takes, and returns the runtime.
 * @param {import('./system-packages.mjs').Need[]} [otherNeeds]
 */
export function ensureElectron(otherNeeds = []) {
  ensureSystemPackages([...ELECTRON_NEEDS, ...otherNeeds]);
  ensureDependencies();
  return ensureRuntime();
}

export function displayNeeds() {
  return hasDisplay() ? [] : VIRTUAL_DISPLAY_NEEDS;
}
