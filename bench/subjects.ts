import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { processTree } from '../e2e/support/process-tree';
import { electronCommand } from '../e2e/support/runtime';
import { DIST } from '../scripts/paths.mjs';
import { runtimeEnvironment } from '../src/cli/electron-runtime.mjs';
import type { Stage } from './stage';
import type { Subject } from './usage';

export const CLI = join(DIST, 'cli.cjs');
export const APP = join(DIST, 'main.cjs');

/** Runs a peer in a pseudo-terminal, whose own cost is left out, with one configuration file. */
function startInTerminal(
  stage: Stage,
  peer: { name: string; command: string; configuration: string },
): Subject {
  const file = join(stage.dir, peer.name.toLowerCase(), `${peer.name.toLowerCase()}.conf`);
  mkdirSync(dirname(file));
  writeFileSync(file, peer.configuration);
  const terminal = stage.start(
    'script',
    ['-qfc', `stty cols 120 rows 40; exec ${peer.command}`, '/dev/null'],
    {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: {
        ...process.env,
        SHELL: '/bin/sh',
        TERM: 'xterm-256color',
        LANG: 'C.UTF-8',
        XDG_CONFIG_HOME: stage.dir,
      },
    },
  );
  return { name: peer.name, pids: () => processTree(terminal).slice(1) };
}

export function startBtop(stage: Stage): Subject {
  // btop ignores the first line, where it expects its version.
  const configuration = '#? Config file for btop\nupdate_ms = 1000\n';
  return startInTerminal(stage, { name: 'btop', command: 'btop', configuration });
}

export function startGlances(stage: Stage): Subject {
  if (process.getuid?.() !== 0) throw new Error('Glances is run without a network: run as root.');
  const defaults = readFileSync('/etc/glances/glances.conf', 'utf8');
  return startInTerminal(stage, {
    name: 'Glances',
    // Its defaults contact outside addresses.
    command: 'unshare -n glances --disable-plugin cloud,ip,ports --disable-check-update',
    // The first of these is the global one.
    configuration: defaults.replace(/^refresh=.*/m, 'refresh=1'),
  });
}

export function startRecord(stage: Stage, args: string[]): Subject {
  // A copy, or its PSS would be flattered by pages shared with the benchmark's own Node.
  const node = join(mkdtempSync(join(stage.dir, 'record-')), 'node');
  copyFileSync(process.execPath, node);
  const pid = stage.start(node, [CLI, 'record', ...args]);
  return { name: 'Stallwatch', pids: () => processTree(pid) };
}

/** What goes before a command to run it under Stallwatch. */
export const RUN = [process.execPath, CLI, 'run', '--'];

export function startApp(stage: Stage, flags: string[]): Subject & { pid: number } {
  const { executable, args } = electronCommand(APP, join(stage.dir, 'profile'), flags);
  const pid = stage.start(executable, args, { env: runtimeEnvironment() });
  return { name: 'Stallwatch', pid, pids: () => processTree(pid) };
}

export function jobFlags(pid: number | undefined): string[] {
  return pid ? ['--pid', String(pid)] : [];
}
