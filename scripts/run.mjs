import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './paths.mjs';

/**
 * Runs a command in the checkout, showing its output, and throws unless it succeeds.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options) {
  const { status, signal, error } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: 'inherit',
    // On Windows npm and its tools are batch files, which only a shell can start.
    shell: process.platform === 'win32' && ['npm', 'npx'].includes(command),
    ...options,
  });
  if (status === 0) return;
  const cause = error?.message ?? signal ?? `exit status ${status}`;
  throw new Error(`\`${[command, ...args].join(' ')}\` failed (${cause}).`);
}

/**
 * Runs a tool from node_modules.
 * @param {string} tool
 * @param {string[]} args
 */
export function runTool(tool, args) {
  run('npx', ['--no', '--', tool, ...args]);
}

/** @param {string} command */
export function isOnPath(command) {
  const file = process.platform === 'win32' ? `${command}.exe` : command;
  return (process.env.PATH ?? '').split(delimiter).some((dir) => existsSync(join(dir, file)));
}

/** @param {string} message */
export function say(message) {
  console.error(`stallwatch: ${message}`);
}

/**
 * Runs a script's body, reporting a failure as one line.
 * @param {() => Promise<void>} body
 */
export function script(body) {
  body().catch((/** @type {Error} */ error) => {
    say(error.message);
    process.exitCode = 1;
  });
}
