import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { canLimit, createCgroup } from './cgroup';

const JOB = fileURLToPath(new URL('../../lab/jobs/image_classifier.py', import.meta.url));
const SHARD_BYTES = 32 * 3 * 128 * 128;
const SHARDS = 24;
const python = process.env.STALLWATCH_PYTHON;

/** Why the job cannot run here; null if it can. */
export const slowDiskJobObstacle = !python
  ? 'STALLWATCH_PYTHON does not name a Python with PyTorch'
  : !canLimit()
    ? 'capping a disk takes a cgroup that this user can write to'
    : null;

/** A real PyTorch job that reads from a really capped disk, until its data is cached. */
export function startSlowDiskJob({ bytesPerSecond = 10e6, args = [] as string[] } = {}) {
  // /tmp is often in RAM.
  const data = fs.mkdtempSync('/var/tmp/stallwatch-data-');
  for (let index = 0; index < SHARDS; index++) {
    const shard = join(data, `${index}.shard`);
    fs.writeFileSync(shard, randomBytes(SHARD_BYTES), { flush: true });
    execFileSync('dd', [`if=${shard}`, 'iflag=nocache', 'count=0', 'status=none']);
  }
  const cold = join(data, 'cold');
  fs.writeFileSync(cold, '');
  // Outside the cap, so that loading PyTorch is not what waits for the disk.
  execFileSync(python!, ['-c', 'import torch, torch._dynamo']);

  const cgroup = createCgroup({ disk: { path: data, bytesPerSecond } });
  const [program, programArgs] = cgroup.wrap([python!, JOB, data, '--cold', cold, ...args]);
  const job = spawn(program, programArgs, { detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(job, 'exit');
  const stepTimes: number[] = [];
  const lines = createInterface(job.stdout).on('line', () => stepTimes.push(Date.now()));
  return {
    pid: job.pid!,
    /** Resolves at the first step. */
    training: once(lines, 'line'),
    stepsPerSecond: (from: number, to = Date.now()) =>
      (stepTimes.filter((time) => time >= from && time <= to).length * 1000) / (to - from),
    cacheData: () => fs.rmSync(cold),
    async stop() {
      if (job.exitCode === null && job.signalCode === null) process.kill(-job.pid!, 'SIGKILL');
      await exited;
      await cgroup.remove();
      fs.rmSync(data, { recursive: true });
    },
  };
}
