import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mean } from 'simple-statistics';
import { createAt } from '../../src/node/store/create';
import { FileWriter } from '../../src/node/store/file-writer';
import type { Entry } from '../../src/node/store/protocol';
import type { HealthByCollector, Machine } from '../../src/shared/machine';
import type { Values } from '../../src/shared/metrics';
import type { ProcessRow } from '../../src/shared/processes';
import { GIB, JOB } from './frames';

export const START_MS = Date.UTC(2027, 0, 1);

const numbered = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${index}`);

export const LARGE_MACHINE: Machine = {
  hostname: 'synthetic',
  system: 'Linux',
  cpuModel: 'Synthetic CPU',
  cores: numbered(64),
  cpuLimited: false,
  memoryLimited: false,
  disks: numbered(2).map((index) => ({
    id: `nvme${index}n1`,
    model: 'Synthetic SSD',
    kind: 'ssd',
    mountPoints: [`/data${index}`],
  })),
  mounts: [],
  interfaces: ['eth0'],
  gpus: numbered(8).map((id) => ({ id, name: 'Synthetic GPU', driver: null })),
};
const OK = { state: 'ok', reason: null } as const;
const HEALTH: HealthByCollector = {
  cpu: OK,
  memory: OK,
  disk: OK,
  network: OK,
  gpu: OK,
  processes: OK,
  job: OK,
};

function seededRandom(): () => number {
  let state = 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/**
 * Synthetic seconds of a training job on 64 cores and 8 GPUs. Whatever moves on a real machine
 * is drawn afresh each second, which compresses worse than real noise does.
 */
export function* largeMachine(seconds: number): Generator<Entry> {
  const random = seededRandom();
  const about = (mean: number, spread: number): number => mean + spread * (2 * random() - 1);
  const pages = (mean: number, spread: number): number =>
    Math.round(about(mean, spread) / 4096) * 4096;
  const values: Values = {};
  const put = (prefix: string, figures: Record<string, number>): void => {
    for (const name in figures) values[`${prefix}.${name}` as 'cpu.busy'] = figures[name];
  };
  let time = START_MS;
  for (let second = 0; second < seconds; second++) {
    const elapsedMs = about(1000, 2);
    time += Math.round(elapsedMs);
    for (let core = 0; core < 64; core++) values[`cpu.${core}.busy`] = about(60, 40);
    // prettier-ignore
    {
      put('cpu', { busy: about(60, 8), user: about(50, 8), system: about(10, 3), iowait: about(2, 2), steal: 0, cores: 64, frequency: about(3e9, 2e8), pressure: about(3, 3) });
      put('mem', { total: 512 * GIB, used: pages(200 * GIB, GIB), cache: pages(250 * GIB, GIB), available: pages(312 * GIB, GIB), swapTotal: 0, swapUsed: 0, swapIn: 0, swapOut: 0, majorFaults: about(20, 20), pressure: 0, shmTotal: 256 * GIB, shmUsed: pages(8 * GIB, GIB) });
      for (const disk of ['disk', 'disk.nvme0n1', 'disk.nvme1n1']) put(disk, { read: about(8e8, 4e8), write: about(2e6, 2e6) });
      for (const disk of ['disk.nvme0n1', 'disk.nvme1n1']) put(disk, { readOps: about(6000, 3000), writeOps: about(40, 40), latency: about(0.6, 0.3), queue: about(4, 3), busy: about(60, 30), size: 3500 * GIB, free: pages(900 * GIB - second * 1e4, 1e5) });
      for (const link of ['net', 'net.eth0']) put(link, { receive: about(5e6, 5e6), send: about(1e6, 1e6) });
      const busies = Array.from({ length: 8 }, () => about(85, 15));
      put('gpu', { busy: mean(busies), memUsed: 8 * 71 * GIB, memTotal: 8 * 80 * GIB });
      for (const [gpu, busy] of busies.entries()) {
        put(`gpu.${gpu}`, { busy, memUsed: 71 * GIB, memTotal: 80 * GIB, power: about(550, 120), powerLimit: 700, temperature: Math.round(about(68, 2)), clock: 15e6 * Math.round(about(125, 7)), clockMax: 1.98e9, memClock: 2.619e9, throttlePower: random() < 0.3 ? 100 : 0, throttleThermal: 0, throttleHardware: 0, pcieReceive: about(2e9, 1.5e9), pcieSend: about(2e8, 1.5e8), pcieGeneration: 5, pcieWidth: 16, processes: 1 });
        put(`job.gpu.${gpu}`, { busy, memUsed: 70 * GIB, processes: 1 });
      }
      put('job', { processes: 9, cpu: about(38, 5), cpuLimit: 64, othersCpu: about(0.3, 0.3), mem: pages(180 * GIB, GIB), memLimit: 512 * GIB, memAvailable: pages(312 * GIB, GIB), memHeld: pages(170 * GIB, GIB), read: about(8e8, 4e8), write: about(1e6, 1e6), readTotal: pages(second * 8e8 + 2e8, 2e8), gpuBusy: about(85, 5), age: time - START_MS, steps: (1000 * Math.round(about(6, 1))) / elapsedMs, stepTime: about(160, 10), stepTimeMax: about(200, 30) });
      put('job.time', { running: about(70, 10), queued: about(2, 2), diskRead: about(8, 8), diskWrite: 0, memory: 0, network: 0, workers: about(10, 8), lock: 0, sleep: about(10, 8) });
    }
    const process = (_: unknown, index: number): ProcessRow => ({
      pid: JOB.pid + index,
      startTime: JOB.startTime,
      parentPid: index === 0 ? 1 : JOB.pid,
      name: 'python',
      command: 'python train.py --data /data/images --batch-size 256',
      user: 'trainer',
      state: random() < 0.7 ? 'running' : 'sleeping',
      threads: 12,
      cpuCores: about(4, 1),
      memoryBytes: pages(20 * GIB, GIB),
      readBytesPerSecond: about(1e8, 5e7),
      writeBytesPerSecond: 0,
      gpuPercent: about(85, 15),
      gpuMemoryBytes: 70 * GIB,
      gpuInferred: false,
      inJob: true,
    });
    yield {
      number: second + 1,
      time,
      frame: { time, elapsedMs, values: { ...values }, job: JOB },
      ...(second === 0 && { machine: LARGE_MACHINE, health: HEALTH }),
      jobProcesses: second % 5 === 0 ? Array.from({ length: 9 }, process) : undefined,
    };
  }
}

/** Writes entries as a new, closed recording. */
export function writeEntries(path: string, entries: Iterable<Entry>, batchSize = 1024): string {
  const writer = new FileWriter(createAt(path));
  const batch: Entry[] = [];
  for (const entry of entries) if (batch.push(entry) === batchSize) writer.write(batch.splice(0));
  writer.write(batch);
  writer.finish();
  writer.close();
  return path;
}

/** Changes with the code that decides what a made-up file holds. */
function recipe(): string {
  const hash = createHash('sha1').update(fs.readFileSync(fileURLToPath(import.meta.url)));
  for (const name of ['node', 'core']) {
    const folder = fileURLToPath(new URL(`../../src/${name}/store`, import.meta.url));
    for (const file of fs.readdirSync(folder)) hash.update(fs.readFileSync(join(folder, file)));
  }
  return hash.digest('hex').slice(0, 12);
}

/** The path of a recording of the large machine. Copy it before changing it: a week takes minutes, so it is kept. */
export function largeRecording(hours: number): string {
  const cache = join(tmpdir(), `stallwatch-large-${userInfo().uid}`);
  const folder = join(cache, recipe());
  const path = join(folder, `${hours}h.stall`);
  if (fs.existsSync(path)) return path;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.renameSync(writeEntries(`${path}.${process.pid}`, largeMachine(hours * 3600)), path);
  return path;
}
