import { spawn } from '@lydell/node-pty';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, processTree } from '../e2e/support/process-tree';
import { ROOT } from '../scripts/paths.mjs';
import type { Stage } from './stage';

const POLL_MS = 50;

export interface PythonJob {
  pid: number;
  /** The processes of whatever started it, without the job's own. */
  launcherPids(): number[];
  /** Waits for the job to write this line, counted from 0, to a file in its folder. */
  line(file: string, index: number): Promise<string>;
}

export function python(): string {
  const program = process.env.STALLWATCH_PYTHON;
  if (!program) throw new Error('STALLWATCH_PYTHON does not name a Python with PyTorch.');
  return program;
}

/** Runs one of bench/jobs in a terminal, behind a launcher if given, until it says it is ready. */
export async function startPythonJob(
  stage: Stage,
  script: string,
  { args = [], launcher = [] }: { args?: number[]; launcher?: string[] },
): Promise<PythonJob> {
  const folder = mkdtempSync(join(stage.dir, 'job-'));
  const job = [python(), join(ROOT, 'bench/jobs', script), folder, ...args.map(String)];
  const [program = '', ...rest] = [...launcher, ...job];
  const terminal = spawn(program, rest, { cols: 120, rows: 40 });
  stage.adopt(terminal.pid);
  let lastOutput = '';
  terminal.onData((text) => (lastOutput = (lastOutput + text).slice(-300)));

  const line: PythonJob['line'] = async (file, index) => {
    const path = join(folder, file);
    while (isAlive(terminal.pid)) {
      const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
      if (lines[index]) return lines[index];
      await sleep(POLL_MS);
    }
    throw new Error(`${script} ended early: ${lastOutput.trim()}`);
  };
  const pid = Number(await line('pid', 0));
  const launcherPids = () => {
    const own = processTree(pid);
    return processTree(terminal.pid).filter((member) => !own.includes(member));
  };
  return { pid, launcherPids, line };
}
