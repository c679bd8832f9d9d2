import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { spawn as spawnInTerminal } from '@lydell/node-pty';
import { expect, onTestFinished } from 'vitest';
import { DIST } from '../../scripts/paths.mjs';
import { reportSchema } from '../../src/shared/report';
import { scratchFolder } from './cli';

export const PATIENTLY = { timeout: 20_000, interval: 20 };

/** Prints the name of every signal that it gets, each time, until it reads a line. */
const LISTENER = `
import os, select, signal
wakeups, wake = os.pipe()
os.set_blocking(wake, False)
signal.set_wakeup_fd(wake)
for name in "HUP INT QUIT USR1 USR2 TERM".split():
    signal.signal(signal.Signals["SIG" + name], lambda *_: None)
print(f"ready {os.getppid()} {os.getpid()}", flush=True)
while wakeups in select.select([wakeups, 0], [], [])[0]:
    print(f"<{signal.Signals(os.read(wakeups, 1)[0]).name}>", flush=True)
print("read", input())
`;

/** A folder to work in, with `stallwatch` on the PATH and `listener.py` in it. */
function workplace(files: Record<string, string>) {
  const cwd = scratchFolder();
  fs.symlinkSync(join(DIST, 'cli.cjs'), join(cwd, 'stallwatch'));
  for (const [name, text] of Object.entries({ 'listener.py': LISTENER, ...files }))
    fs.writeFileSync(join(cwd, name), text);
  const PATH = `${cwd}:${process.env.PATH}`;
  const env = {
    ...process.env,
    PATH,
    HISTFILE: '',
    PS1: 'prompt> ',
  };
  const read = (name: string): string => fs.readFileSync(join(cwd, name), 'latin1');
  const report = (name = 'report.json') =>
    reportSchema.parse(JSON.parse(fs.readFileSync(join(cwd, name), 'utf8')));
  return { cwd, env, read, report };
}

export function descendantsOf(pid: number): { pid: number; command: string }[] {
  const all = execFileSync('ps', ['-Ao', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => /^\s*(\d+)\s+(\d+) (.*)/.exec(line) ?? [])
    .map(([, own, parent, command = '']) => ({
      pid: Number(own),
      parent: Number(parent),
      command,
    }));
  const below = (parent: number): typeof all =>
    all.filter((each) => each.parent === parent).flatMap((each) => [each, ...below(each.pid)]);
  return below(pid);
}

/** A process's state letter, or '' once it has ended. */
export function stateOf(pid: number): string {
  try {
    return /\) ([^Z]) /.exec(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1] ?? '';
  } catch {
    return '';
  }
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

function transcript() {
  const seen = {
    text: '',
    async until(pattern: RegExp): Promise<string[]> {
      await expect.poll(() => seen.text, PATIENTLY).toMatch(pattern);
      return pattern.exec(seen.text)!;
    },
    /** The PIDs that `listener.py` prints. */
    async ready(): Promise<{ relay: number; job: number }> {
      const [, relay, job] = await seen.until(/ready (\d+) (\d+)\s/);
      return { relay: Number(relay), job: Number(job) };
    },
    signals: (): string[] => seen.text.match(/(?<=<)SIG\w+/g) ?? [],
  };
  return seen;
}

/** Runs a bash script with no terminal, in a process group of its own. */
export function inShell(script: string, files: Record<string, string> = {}) {
  const place = workplace(files);
  const shell = spawn('bash', ['-c', script], { ...place, detached: true });
  const [stdout, stderr] = [transcript(), transcript()];
  shell.stdout.on('data', (bytes) => (stdout.text += bytes));
  shell.stderr.on('data', (bytes) => (stderr.text += bytes));
  const done = once(shell, 'close').then(([status]) => ({
    status: status as number | null,
    stdout: stdout.text,
    stderr: stderr.text,
  }));
  onTestFinished(async () => {
    signalIfAlive(-shell.pid!, 'SIGKILL');
    shell.stdout.resume();
    await done;
  });
  return { ...place, shell, stdout, stderr, done };
}

/** An interactive bash on a real pseudo-terminal of 100 by 30, into which this line is typed. */
export async function inTerminal(line: string, files: Record<string, string> = {}) {
  const place = workplace(files);
  const size = { name: 'xterm-256color', cols: 100, rows: 30 };
  const terminal = spawnInTerminal('bash', ['--norc', '--noediting'], { ...place, ...size });
  const screen = transcript();
  terminal.onData((text) => (screen.text += text));
  const closed = new Promise((resolve) => terminal.onExit(resolve));
  onTestFinished(async () => {
    for (const { pid } of descendantsOf(terminal.pid)) signalIfAlive(pid, 'SIGKILL');
    terminal.kill('SIGKILL');
    await closed;
  });
  await screen.until(/prompt> /);
  screen.text = '';
  terminal.write(`${line}\n`);
  return { ...place, terminal, screen };
}
