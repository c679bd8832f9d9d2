import { describe, expect, it } from 'vitest';
import { extend, GIB, JOB, steady, timeSpent } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import type { Values } from '../../shared/metrics';
import { Recording } from '../recording/recording';
import { diagnose } from './diagnose';
import { LiveVerdict } from './live-verdict';

const MACHINE: Values = {
  'cpu.cores': 8,
  'cpu.busy': 12,
  'mem.total': 64 * GIB,
  'mem.used': 8 * GIB,
  'mem.available': 56 * GIB,
  'mem.cache': GIB,
};
const WITH_JOB: Values = {
  ...MACHINE,
  'job.cpu': 1,
  'job.cpuLimit': 8,
  'job.read': 0,
  'job.memLimit': 64 * GIB,
  'job.memAvailable': 56 * GIB,
};
const DISK_BOUND: Values = {
  'job.cpu': 0.3,
  'job.read': 30e6,
  'disk.sda.busy': 2,
  ...timeSpent({ running: 29, diskRead: 71 }),
};
const FULL_RAM: Values = { 'job.memAvailable': GIB, 'mem.available': GIB };

const gpu = (busy: number, vramGib = 20, id = 0): Values => ({
  [`gpu.${id}.busy`]: busy,
  [`gpu.${id}.memUsed`]: vramGib * GIB,
  [`gpu.${id}.memTotal`]: 80 * GIB,
  [`gpu.${id}.processes`]: 1,
  [`job.gpu.${id}.processes`]: 1,
  [`job.gpu.${id}.busy`]: busy,
});
const ofJob = (values: Values) => diagnose(steady({ ...WITH_JOB, ...values }), ALL_TIME);
const ofMachine = (values: Values) => diagnose(steady({ ...MACHINE, ...values }, null), ALL_TIME);

describe('disk-read', () => {
  it('fires on waits, even when the disk looks idle', () => {
    expect(ofJob(DISK_BOUND)).toMatchObject({
      cause: 'disk-read',
      confidence: 'high',
      severity: 'serious',
      lostShare: 0.71,
      headline:
        'Waiting for the disk 71% of the time while 56 GiB of RAM sits free. Caching the data should make it 3.1–4.7× faster.',
    });
  });

  it('is silent on heavy reads that prefetching hides', () => {
    expect(
      ofJob({
        'job.cpu': 7.8,
        'job.read': 900e6,
        'disk.sda.busy': 99,
        ...timeSpent({ running: 85, queued: 15 }),
      }).cause,
    ).toBe('cpu-bound');
    expect(ofJob({ ...DISK_BOUND, ...gpu(97) }).cause).toBe('gpu-bound');
  });

  it('is silent on waits for writes, and beside a far larger wait', () => {
    expect(ofJob(timeSpent({ running: 30, diskWrite: 70 })).cause).toBe('unknown');
    expect(ofJob(timeSpent({ running: 18, diskRead: 12, workers: 70 })).headline).toContain(
      'waits for its workers 70%',
    );
  });

  it('takes a job that a dead mount has stopped for blocked, and not for idle', () => {
    expect(ofJob({ 'job.cpu': 0, ...timeSpent({ diskRead: 100 }) })).toMatchObject({
      cause: 'disk-read',
      speedup: null,
    });
  });

  it('offers /dev/shm only where it has the room', () => {
    const adviceWith = (size: number) =>
      ofJob({ ...DISK_BOUND, 'mem.shmTotal': size }).advice[0].text;
    expect(adviceWith(64 * GIB)).toContain('/dev/shm');
    expect(adviceWith(GIB / 16)).not.toContain('/dev/shm');
  });

  it('does not advise a cache that cannot fit', () => {
    const underLimit = ofJob({
      ...DISK_BOUND,
      'job.memLimit': 4 * GIB,
      'job.memAvailable': GIB / 8,
    });
    const outgrown = ofJob({
      ...DISK_BOUND,
      'job.read': 1e9,
      'job.memAvailable': 8 * GIB,
      'mem.cache': 8 * GIB,
    });
    for (const { cause, headline, advice } of [underLimit, outgrown]) {
      expect(cause).toBe('disk-read');
      expect(headline + JSON.stringify(advice)).not.toMatch(/Caching|keep it in RAM/);
    }
  });

  it('does not call the CPU starved beside a busy GPU that may be the job’s', () => {
    const reading = { 'job.read': 150e6, 'disk.pressure': 60 };
    expect(ofJob(reading).cause).toBe('disk-read');
    expect(ofJob({ ...reading, 'gpu.0.busy': 95, 'gpu.0.processes': 1 }).cause).toBe('unknown');
  });

  it('finds the classic case without wait states, less surely', () => {
    const reading = { 'disk.read': 150e6, 'disk.sda.read': 150e6 };
    expect(ofMachine({ ...reading, 'disk.sda.busy': 98 })).toMatchObject({
      cause: 'disk-read',
      confidence: 'medium',
    });
    expect(ofMachine({ ...reading, ...gpu(25) })).toMatchObject({
      cause: 'disk-read',
      confidence: 'low',
      lostShare: 0.75,
    });
    expect(
      ofMachine({ 'mount./data.read': 50e6, 'mount./data.readOps': 50, 'mount./data.latency': 18 })
        .cause,
    ).toBe('disk-read');
    expect(ofMachine({ ...reading, 'disk.sda.busy': 4, ...gpu(25) }).cause).toBe('unknown');
    expect(ofMachine({ ...reading, 'disk.sda.busy': 98, 'cpu.busy': 97 }).cause).toBe('cpu-bound');
  });
});

describe('memory-pressure', () => {
  const swapping = { ...DISK_BOUND, ...FULL_RAM, 'mem.swapIn': 30e6, 'job.majorFaults': 900 };

  it('claims the disk waits of a job that is swapping', () => {
    expect(ofJob(swapping)).toMatchObject({
      cause: 'memory-pressure',
      confidence: 'high',
      lostShare: 0.71,
    });
    expect(ofJob({ ...swapping, 'job.memLimit': 16 * GIB }).headline).toContain(
      'its 16 GiB memory limit',
    );
  });

  it('is silent on full RAM that costs nothing, and on a mapped data set with RAM to spare', () => {
    expect(ofJob({ ...FULL_RAM, 'job.cpu': 8, ...timeSpent({ running: 100 }) }).cause).toBe(
      'cpu-bound',
    );
    expect(ofJob({ ...DISK_BOUND, 'job.majorFaults': 900, 'mem.pressure': 40 }).cause).toBe(
      'disk-read',
    );
    expect(
      ofJob({ ...DISK_BOUND, ...FULL_RAM, 'job.majorFaults': 900, 'mem.pressure': 0 }).cause,
    ).toBe('disk-read');
  });

  it('works from pressure or swap alone, and says nothing without either', () => {
    const full = { 'mem.available': GIB, 'cpu.busy': 30 };
    expect(ofMachine({ ...full, 'mem.pressure': 45 })).toMatchObject({
      cause: 'memory-pressure',
      lostShare: 0.45,
    });
    expect(ofMachine({ ...full, 'mem.swapIn': 30e6 })).toMatchObject({
      cause: 'memory-pressure',
      lostShare: null,
    });
    expect(ofMachine(full).cause).toBe('unknown');
  });
});

describe('vram-pressure', () => {
  const computing = timeSpent({ running: 100 });

  it('fires when VRAM is full and the GPU is held back', () => {
    expect(ofJob({ ...computing, ...gpu(40, 79) })).toMatchObject({
      cause: 'vram-pressure',
      lostShare: 0.6,
    });
  });

  it('is silent on a caching allocator, and on a GPU that waits for its input', () => {
    expect(ofJob({ ...computing, ...gpu(98, 79) }).cause).toBe('gpu-bound');
    expect(ofJob({ ...timeSpent({ running: 40, workers: 60 }), ...gpu(40, 79) }).cause).toBe(
      'unknown',
    );
  });

  it('is silent where VRAM is not reported', () => {
    expect(ofJob({ ...computing, ...gpu(40, 79), 'gpu.0.memTotal': null }).cause).toBe('unknown');
  });
});

describe('gpu-bound', () => {
  it('judges only the job’s GPUs, by the slowest', () => {
    expect(ofJob({ ...gpu(96), ...gpu(0, 0, 1), 'job.gpu.1.processes': 0 })).toMatchObject({
      cause: 'gpu-bound',
      severity: 'ok',
      lostShare: null,
    });
    expect(ofJob({ ...gpu(96), ...gpu(50, 20, 1) }).cause).toBe('unknown');
  });

  it('accepts a power cap, but not heat or a neighbour', () => {
    expect(ofJob({ ...gpu(99), 'gpu.0.throttlePower': 100 }).cause).toBe('gpu-bound');
    expect(ofJob({ ...gpu(99), 'gpu.0.throttleThermal': 60 }).headline).toContain(
      'lowering its clocks',
    );
    expect(ofJob({ ...gpu(99), 'gpu.0.processes': 2, 'job.gpu.0.busy': 45 }).headline).toContain(
      'another process',
    );
  });

  it('is silent where busy time is not reported', () => {
    expect(ofJob({ ...gpu(99), 'gpu.0.busy': null }).cause).toBe('unknown');
  });
});

describe('cpu-bound', () => {
  it('stands against the cores that the job may use', () => {
    expect(
      ofJob({ 'job.cpu': 1.95, 'job.cpuLimit': 2, ...timeSpent({ running: 98, queued: 2 }) }),
    ).toMatchObject({ cause: 'cpu-bound', confidence: 'high' });
  });

  it.each([
    { running: 11, queued: 89 },
    { running: 21, workers: 79 },
  ])('is silent when the cores are full but training gets %j', (shares) => {
    expect(ofJob({ 'job.cpu': 8, ...timeSpent(shares) }).cause).toBe('unknown');
  });

  it('is silent when a quota holds the job back', () => {
    const values = { 'job.cpu': 0.7, 'job.cpuLimit': 0.7, 'job.cpuThrottled': 100 };
    expect(ofJob({ ...values, ...timeSpent({ running: 70, queued: 30 }) }).cause).toBe('unknown');
  });

  it('is unsure without wait states', () => {
    expect(ofJob({ 'job.cpu': 8 })).toMatchObject({ cause: 'cpu-bound', confidence: 'low' });
  });
});

describe('idle and unknown', () => {
  it('tells a sleeping job from a starved one', () => {
    expect(ofJob({ 'job.cpu': 0, ...timeSpent({ sleep: 100 }) }).cause).toBe('idle');
    expect(ofJob({ 'job.cpu': 0.02, ...timeSpent({ running: 2, network: 98 }) }).cause).toBe(
      'unknown',
    );
  });

  it('does not take one busy core among many for an idle machine', () => {
    expect(ofMachine({ 'cpu.busy': 1 }).cause).toBe('idle');
    expect(ofMachine({ 'cpu.busy': 0.5, 'cpu.cores': 256 }).cause).toBe('unknown');
  });

  it('does not take missing figures for idleness', () => {
    expect(diagnose(steady({}, null), ALL_TIME).cause).toBe('unknown');
    expect(diagnose(new Recording(), ALL_TIME).cause).toBe('unknown');
  });
});

describe('the live verdict', () => {
  const healthy = { 'job.cpu': 8, ...timeSpent({ running: 100 }) };
  function causesOver(seconds: Values[], jobAt: (second: number) => typeof JOB = () => JOB) {
    const [recording, live] = [new Recording(), new LiveVerdict()];
    return seconds.map(
      (values, second) =>
        live.update(extend(recording, 1, { ...WITH_JOB, ...values }, jobAt(second)))?.cause,
    );
  }
  const times = (count: number, values: Values) => Array<Values>(count).fill(values);

  it('follows a stall as it begins and as it is fixed', () => {
    const causes = causesOver([
      ...times(10, healthy),
      ...times(10, DISK_BOUND),
      ...times(10, healthy),
    ]);
    expect([causes[0], causes[9], causes[13], causes[19], causes[29]]).toEqual([
      undefined,
      'cpu-bound',
      'disk-read',
      'disk-read',
      'cpu-bound',
    ]);
  });

  it('does not flicker around a threshold', () => {
    const waiting = (diskRead: number) =>
      times(6, timeSpent({ running: 100 - diskRead, diskRead }));
    expect(new Set(causesOver([12, 8, 12, 8, 12].flatMap(waiting)).slice(1))).toEqual(
      new Set(['disk-read']),
    );
  });

  it.each([
    [1, 15, 'cpu-bound'],
    [3, 15, 'disk-read'],
  ])('settles on a job that stalls for %d s in every %d', (stalled, period, cause) => {
    const cycle = [
      ...times(period - stalled, healthy),
      ...times(stalled, { 'job.cpu': 0.1, ...timeSpent({ diskRead: 100 }) }),
    ];
    expect(new Set(causesOver(Array<Values[]>(20).fill(cycle).flat()).slice(60))).toEqual(
      new Set([cause]),
    );
  });

  it('does not carry one job’s verdict over to the next', () => {
    const causes = causesOver([...times(5, DISK_BOUND), ...times(2, healthy)], (second) =>
      second < 5 ? JOB : { ...JOB, pid: 43 },
    );
    expect(causes.slice(4)).toEqual(['disk-read', undefined, 'cpu-bound']);
  });
});
