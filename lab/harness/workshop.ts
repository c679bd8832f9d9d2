import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../scripts/paths.mjs';
import { canLimit } from '../../test/support/cgroup';

export const PYTHON = process.env.STALLWATCH_PYTHON ?? '';

/** Why the lab cannot run jobs here; null if it can. */
export const labObstacle = !PYTHON
  ? 'STALLWATCH_PYTHON does not name a Python with PyTorch'
  : !canLimit()
    ? 'real limits take a Linux cgroup that this user can write to'
    : availableParallelism() < 2
      ? 'the jobs need two cores'
      : null;

export function tool(name: string, ...args: string[]): string[] {
  return [PYTHON, join(ROOT, 'lab/tools', `${name}.py`), ...args];
}

export function runToEnd([program, ...args]: string[]): string {
  return execFileSync(program!, args, { encoding: 'utf8' });
}

/** What all runs share. */
export interface Workshop {
  folder: string;
  data: string;
  cudaDevices: number;
  /** Where Python's libraries are. */
  libraries: string;
  remove(): void;
}

export function openWorkshop(): Workshop {
  // This also brings PyTorch into the page cache, outside any job's limits.
  const probe = 'import sys, torch; print(torch.cuda.device_count(), sys.prefix, end="")';
  const [, devices, prefix] = /(\d+) (.*)/.exec(runToEnd([PYTHON, '-c', probe]))!;
  // /tmp is often in RAM.
  const folder = fs.mkdtempSync('/var/tmp/stallwatch-lab-');
  const data = join(folder, 'data');
  runToEnd(tool('make_data', data));
  return {
    folder,
    data,
    cudaDevices: Number(devices),
    libraries: join(prefix!, 'lib'),
    remove: () => fs.rmSync(folder, { recursive: true }),
  };
}
