// `stallwatch record`, as built, against the stand-in library.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DIST } from '../scripts/paths.mjs';
import { reportSchema } from '../src/shared/report';
import { createStandInNvml, type StandInState } from './support/nvml';

const GIB = 2 ** 30;
const RECORD = [join(DIST, 'cli.cjs'), 'record', '--duration', '5s', '--json', '-'];
const IN_CONTAINER = ['--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
/** Holds a /dev/nvidia0 of its own. It sleeps, since a spinning job would queue on a busy machine. */
const GPU_JOB = `exec unshare --map-root-user --mount sh -c 'mount -t tmpfs none /dev &&
  exec 3>/dev/nvidia0 && echo ready >&2 && exec sleep 600'`;

const hasNamespaces = spawnSync('unshare', [...IN_CONTAINER, 'true']).status === 0;

async function record(state: StandInState, [file, ...args]: [string, ...string[]]) {
  const nvml = createStandInNvml(state);
  onTestFinished(nvml.dispose);
  const { stdout } = await promisify(execFile)(file, args, {
    env: { ...process.env, ...nvml.env },
  });
  return reportSchema.parse(JSON.parse(stdout));
}

async function recordJob(stateFor: (pid: number) => StandInState) {
  const job = spawn('sh', ['-c', GPU_JOB]);
  onTestFinished(() => void job.kill('SIGKILL'));
  await once(job.stderr, 'data');
  return record(stateFor(job.pid!), [process.execPath, ...RECORD, '--pid', String(job.pid)]);
}

describe.runIf(process.platform === 'linux')('record', () => {
  const withoutJob: [string, ...string[]] = [process.execPath, ...RECORD, '--no-job'];

  it('reports each GPU', async () => {
    const gpus = [{ busyPercent: 90, usedBytes: 3 * GIB }, { milliwatts: null }];
    const { metrics, machine, collectors } = await record({ gpus }, withoutJob);
    expect(collectors.gpu?.state).toBe('ok');
    expect(machine.gpus).toHaveLength(2);
    expect(metrics).toMatchObject({
      'gpu.busy': { mean: 45 },
      'gpu.0.busy': { min: 90, max: 90 },
      'gpu.0.memUsed': { max: 3 * GIB },
    });
    expect(metrics['gpu.1.power']?.mean ?? null).toBeNull();
  });

  it('carries on, and ends, while the driver hangs', async () => {
    const { metrics, collectors } = await record({ init: 'hang', gpus: [] }, withoutJob);
    expect(collectors.gpu?.state).toBe('starting');
    expect(metrics['gpu.busy']).toBeUndefined();
    expect(metrics['mem.used']?.mean).toBeGreaterThan(0);
  });

  it.runIf(hasNamespaces)('finds a job GPU-bound on its one GPU of a shared eight', async () => {
    const { metrics, verdict } = await recordJob((pid) => ({
      gpus: Array.from({ length: 8 }, (_, id) =>
        id === 5
          ? { busyPercent: 96, processes: [{ pid, memoryBytes: 30 * GIB, busyPercent: 95 }] }
          : {},
      ),
    }));
    expect(verdict.cause).toBe('gpu-bound');
    expect(metrics).toMatchObject({
      'job.gpu.5.busy': { max: 96 },
      'job.gpu.5.memUsed': { max: 30 * GIB },
      'job.gpu.0.busy': { max: 0 },
      'job.gpuMem': { max: 30 * GIB },
    });
  });

  it.runIf(hasNamespaces)('does not credit a job with its neighbour’s work', async () => {
    const { metrics, verdict } = await recordJob((pid) => ({
      gpus: [
        {
          busyPercent: 100,
          processes: [
            { pid, memoryBytes: GIB, busyPercent: 20 },
            { pid: 2 ** 22 + 1, memoryBytes: 9 * GIB, busyPercent: 80 },
          ],
        },
      ],
    }));
    expect(verdict.cause).not.toBe('gpu-bound');
    expect(metrics).toMatchObject({ 'job.gpu.0.busy': { max: 20 }, 'job.gpuMem': { max: GIB } });
  });

  it.runIf(hasNamespaces)('finds VRAM pressure where a full GPU is held back', async () => {
    const { verdict } = await recordJob((pid) => ({
      gpus: [
        {
          busyPercent: 30,
          usedBytes: 78 * GIB,
          processes: [{ pid, memoryBytes: 78 * GIB, busyPercent: 30 }],
        },
      ],
    }));
    expect(verdict.cause, verdict.headline).toBe('vram-pressure');
  });

  it.runIf(hasNamespaces)('links a host PID to a job in a container, as a guess', async () => {
    const processes = [{ pid: 48213, memoryBytes: 8 * GIB, busyPercent: 90 }];
    const { job, metrics } = await record({ gpus: [{ busyPercent: 90, processes }] }, [
      'unshare',
      ...IN_CONTAINER,
      ...['sh', '-c', `${GPU_JOB} & "$@" --pid $!`, 'sh', process.execPath, ...RECORD],
    ]);
    expect(job?.gpuInferred).toBe(true);
    expect(metrics['job.gpuMem']?.max).toBe(8 * GIB);
  });
});
