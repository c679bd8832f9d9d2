import { Recording } from '../../../src/core/recording/recording';
import { processRow } from '../../../src/renderer/processes/process.test-support';
import type { LiveState, Update } from '../../../src/shared/api';
import type { EndEvent } from '../../../src/shared/events';
import type { Frame } from '../../../src/shared/frame';
import type { Values } from '../../../src/shared/metrics';
import type { Job, ProcessList } from '../../../src/shared/processes';
import type { Finding, Verdict } from '../../../src/shared/report';

// An invented run, for states that a test machine cannot be put into at will.

const GIB = 2 ** 30;
const CORES = Array.from({ length: 16 }, (_, core) => String(core));
const START = new Date(2026, 0, 5, 14, 0, 0).getTime();
const JOB: Job = { pid: 4120, startTime: 1, name: 'python train.py', gpuInferred: true };

export const RUN_SECONDS = 300;
/** The GPU is kept busy until this second, and waits for the disk from then on. */
export const STALL_SECOND = 265;
export const GAP = { from: 100, to: 130 };

export const DISK_VERDICT: Verdict = {
  cause: 'disk-read',
  confidence: 'high',
  severity: 'serious',
  headline:
    'Waiting for the disk 71% of the time while 21 GiB of RAM sits free. Caching the data should make it 2.9–3.8× faster.',
  lostShare: 0.71,
  speedup: { low: 2.9, high: 3.8 },
  recurrence: null,
  range: { from: START + STALL_SECOND * 1000, to: START + RUN_SECONDS * 1000 },
  evidence: [
    { text: 'The job reads 180 MB/s from storage.', metrics: ['job.read'] },
    { text: '21 GiB of RAM is available.', metrics: ['mem.available'] },
  ],
  advice: [
    { text: 'Keep the data in RAM after the first epoch.', fix: 'data = [x for x in data]' },
  ],
};

export const timeOf = (second: number): number => START + second * 1000;

export const ENDED: EndEvent = {
  kind: 'end',
  time: timeOf(RUN_SECONDS),
  job: JOB,
  exitCode: 1,
  signal: null,
};

export const LEAK: Finding = {
  ...DISK_VERDICT,
  cause: 'ram-exhaustion',
  confidence: 'medium',
  headline: 'Memory grows by 1.7 GiB a minute, and reaches the job’s limit in about 12 min.',
  lostShare: null,
  speedup: null,
  etaSeconds: 731,
  range: { from: timeOf(140), to: timeOf(RUN_SECONDS) },
  evidence: [{ text: 'The job holds 16 GiB, and that floor is rising.', metrics: ['job.memHeld'] }],
  advice: [
    { text: 'Keep numbers, not tensors, between steps.', fix: 'losses.append(loss.item())' },
  ],
};

export const CHECKPOINTS: Finding = {
  ...DISK_VERDICT,
  cause: 'disk-write',
  severity: 'notice',
  headline: 'Every 20 s the job stops for 2 s to write.',
  lostShare: 0.1,
  speedup: { low: 1.1, high: 1.2 },
  etaSeconds: null,
  recurrence: {
    periodSeconds: 20,
    gapSeconds: 2,
    count: 13,
    gaps: [240, 260, 280, 300].map((end) => ({ from: timeOf(end - 2), to: timeOf(end) })),
  },
  evidence: [
    { text: 'It writes 60 MB/s in each gap.', metrics: ['job.write', 'job.time.diskWrite'] },
  ],
  advice: [{ text: 'Save checkpoints less often.' }],
};

function valuesAt(second: number): Values {
  const wobble = (seed: number) => 1 + 0.12 * Math.sin(second * seed) * Math.cos(second / seed);
  const stalled = second > STALL_SECOND;
  const jobCpu = (stalled ? 2.4 : 9) * wobble(1.7);
  const gpuBusy = stalled ? 27 * wobble(2.3) : 96;
  const read = (stalled ? 180e6 : 12e6) * wobble(0.9);
  const write = second % 20 === 0 ? 60e6 : 0;
  return {
    ...Object.fromEntries(
      CORES.map((core) => [`cpu.${core}.busy`, jobCpu * (2 + (+core % 7)) * wobble(+core + 1)]),
    ),
    'cpu.busy': ((jobCpu + 1.6 * wobble(3.1)) / CORES.length) * 100,
    'cpu.cores': CORES.length,
    'cpu.iowait': stalled ? 19 : 0,
    'mem.total': 48 * GIB,
    'mem.used': 27 * GIB,
    'mem.available': 21 * GIB,
    'gpu.busy': gpuBusy,
    'gpu.0.busy': gpuBusy,
    'gpu.0.memUsed': 17 * GIB,
    'gpu.0.memTotal': 24 * GIB,
    'gpu.memTotal': 24 * GIB,
    'disk.read': read + 9e6,
    'disk.write': write,
    'disk.sda.read': read + 9e6,
    'disk.sda.write': write,
    'net.receive': 40e3 * wobble(5),
    'net.send': 8e3,
    'job.cpu': jobCpu,
    'job.mem': 18 * GIB,
    'job.memHeld': (7.5 + second / 35) * GIB,
    'job.memLimit': 36 * GIB,
    'job.age': second * 1000,
    'job.gpuBusy': gpuBusy,
    'job.gpuMem': 16 * GIB,
    'job.gpu.0.busy': gpuBusy,
    'job.gpu.0.memUsed': 16 * GIB,
    'job.gpu.0.processes': 1,
    'job.read': read,
    'job.write': write,
    'job.time.running': write ? 0 : stalled ? 24 : 100,
    'job.time.diskWrite': write ? (stalled ? 24 : 100) : 0,
    'job.time.diskRead': stalled ? 71 : 0,
    'job.time.workers': stalled ? 5 : 0,
  };
}

export function frameAt(second: number, changes: Values = {}): Frame {
  const values = { ...valuesAt(second), ...changes };
  return { time: START + second * 1000, elapsedMs: 1000, job: JOB, values };
}

export const STATE: LiveState = {
  machine: {
    hostname: 'workstation',
    system: 'Linux',
    cpuModel: 'Test CPU',
    cores: CORES,
    cpuLimited: false,
    memoryLimited: true,
    disks: [{ id: 'sda', model: 'Test disk', kind: 'hdd', mountPoints: ['/data'] }],
    mounts: [],
    interfaces: [],
    gpus: [{ id: '0', name: 'Test GPU', driver: '590.48' }],
  },
  health: { pressure: { state: 'unsupported', reason: 'This kernel reports no pressure.' } },
  job: JOB,
  jobChoice: { mode: 'auto' },
  candidates: [JOB],
  verdict: DISK_VERDICT,
  findings: [{ ...DISK_VERDICT, etaSeconds: null }],
  phases: [
    { kind: 'start-up', from: START, to: START + 20_000 },
    { kind: 'steady', from: START + 20_000, to: START + 20_000 },
  ],
  // Long, so that a slow test does not find the figures stale.
  intervalMs: 10_000,
  sampler: 'running',
};

export function processesWith(cpuCores: { editor: number; backup: number }): ProcessList {
  const trainer = { command: 'python train.py --epochs 90', inJob: true, memoryBytes: 12 * GIB };
  const worker = { ...trainer, state: 'blocked' as const, readBytesPerSecond: 90e6, cpuCores: 0.6 };
  const onGpu = { cpuCores: 1.2, gpuPercent: 27, gpuMemoryBytes: 16 * GIB, gpuInferred: true };
  return {
    rows: [
      processRow(1, 0, 'systemd', { user: 'root', command: '/sbin/init' }),
      processRow(900, 1, 'editor', { cpuCores: cpuCores.editor }),
      processRow(901, 1, 'backup', { cpuCores: cpuCores.backup }),
      processRow(JOB.pid, 1, 'python', { ...trainer, ...onGpu, state: 'running' }),
      processRow(4121, JOB.pid, 'pt_data_worker', worker),
      processRow(4122, JOB.pid, 'pt_data_worker', worker),
    ],
    unresolvedGpuUse: [{ gpu: '0', memoryBytes: GIB, busyPercent: null }],
  };
}

export function trainingRun(): Update {
  const recording = new Recording();
  for (let second = 1; second <= RUN_SECONDS; second++) {
    if (second <= GAP.from || second > GAP.to) recording.append(frameAt(second));
  }
  return { history: recording.toHistory(), state: STATE };
}
