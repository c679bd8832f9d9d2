import { ROOT } from '../../scripts/paths.mjs';
import { findRuntime, sandboxSwitches } from '../../src/cli/electron-runtime.mjs';

export interface Command {
  executable: string;
  args: string[];
}

/** Runs a main-process script in the installed runtime, with its profile in this folder. */
export function electronCommand(script: string, profile: string, args: string[] = []): Command {
  const runtime = findRuntime(ROOT);
  if (!runtime) throw new Error('No Electron runtime was found: run `npm test -- e2e`.');
  return {
    executable: runtime.executable,
    args: [...sandboxSwitches(runtime), `--user-data-dir=${profile}`, script, ...args],
  };
}
