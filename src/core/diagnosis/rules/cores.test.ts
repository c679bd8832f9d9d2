import { describe, expect, it } from 'vitest';
import { gpu, HEALTHY, ofJob, ofRun, recordingOf, times } from '../../../../test/support/diagnosis';
import { timeSpent } from '../../../../test/support/frames';
import { ALL_TIME } from '../../../shared/frame';
import { diagnose } from '../diagnose';

describe('cpu-bound', () => {
  it('stands against the cores that the job may use', () => {
    expect(
      ofJob({ 'job.cpu': 1.95, 'job.cpuLimit': 2, ...timeSpent({ running: 98, queued: 2 }) }),
    ).toMatchObject({ cause: 'cpu-bound', confidence: 'high' });
  });

  it('accepts a pool of one thread for each physical core', () => {
    expect(
      ofJob({ 'job.cpu': 4, 'job.trainer.threads': 4, ...timeSpent({ running: 100 }) }),
    ).toMatchObject({ cause: 'cpu-bound', confidence: 'medium' });
  });

  it('is not fooled by a pool that spins under a sleeping trainer', () => {
    expect(
      ofJob({ 'job.cpu': 7.5, 'job.workers': 0, ...timeSpent({ running: 40, sleep: 60 }) }).cause,
    ).toBe('unknown');
  });

  it('is unsure without wait states', () => {
    expect(ofJob({ 'job.cpu': 8 })).toMatchObject({ cause: 'cpu-bound', confidence: 'low' });
  });
});

describe('loader-cpu', () => {
  const saturated = {
    'job.cpu': 4.3,
    'job.workers': 4,
    'job.workerCpu': 4,
    ...timeSpent({ running: 30, workers: 70 }),
  };

  it('advises as many workers as are needed, and as the cores allow', () => {
    const fixWith = (cores: number) => ofJob({ ...saturated, 'job.cpuLimit': cores }).advice[0].fix;
    expect(ofJob(saturated)).toMatchObject({ cause: 'loader-cpu', lostShare: 0.7 });
    expect(fixWith(64)).toContain('num_workers=19');
    expect(fixWith(8)).toContain('num_workers=7');
    expect(fixWith(4)).toBeUndefined();
  });

  it('is silent on busy workers that keep up', () => {
    expect(
      ofJob({ ...saturated, 'job.cpu': 8, ...timeSpent({ running: 70, queued: 30 }) }).cause,
    ).toBe('cpu-bound');
    expect(ofJob({ ...saturated, ...gpu(96) }).cause).toBe('gpu-bound');
  });

  it('is silent where a pool is the computation itself', () => {
    const pool = {
      'job.cpu': 7.9,
      'job.workers': 8,
      'job.workerCpu': 7.88,
      ...timeSpent({ running: 2, workers: 98 }),
    };
    expect(ofJob(pool).cause).toBe('cpu-bound');
  });

  it('follows workers that have no core to whoever has it', () => {
    const queued = {
      ...saturated,
      'job.cpu': 1.3,
      'job.workerCpu': 1,
      'job.workerQueued': 75,
      'job.cpuQueued': 3,
    };
    expect(ofJob({ ...queued, 'job.othersCpu': 6.7 }).cause).toBe('contention');
    expect(ofJob({ ...queued, 'job.cpuLimit': 1.3, 'job.cpuThrottled': 100 }).cause).toBe(
      'cpu-quota',
    );
  });

  it('is silent without wait states', () => {
    expect(ofJob({ 'job.cpu': 4.3, 'job.workers': 4, 'job.workerCpu': 4 }).cause).toBe('unknown');
  });
});

describe('worker-restart', () => {
  const restarting = { 'job.workerStarts': 4, ...timeSpent({ workerStart: 100 }) };
  const epoch = [...times(6, HEALTHY), ...times(2, restarting)];

  it('fires when workers are started each epoch', () => {
    expect(ofRun([...epoch, ...epoch, ...epoch]).verdict).toMatchObject({
      cause: 'worker-restart',
      lostShare: 0.25,
      recurrence: { periodSeconds: 8 },
    });
  });

  it('is silent on workers that start once, or that restart for free', () => {
    expect(ofRun([...epoch, ...times(4, HEALTHY)]).findings).toEqual([]);
    expect(ofJob({ ...HEALTHY, 'job.workerStarts': 4 }).cause).toBe('cpu-bound');
  });

  it('is silent without wait states', () => {
    expect(ofJob({ 'job.cpu': 4, 'job.workerStarts': 4 }).cause).toBe('unknown');
  });
});

describe('single-thread', () => {
  const oneThread = timeSpent({ running: 100 });

  it('fires while allowed cores idle', () => {
    expect(ofJob(oneThread)).toMatchObject({
      cause: 'single-thread',
      headline: expect.stringContaining('7 of 8 cores'),
    });
  });

  it('is silent where no other core is to be had, and beside a busy GPU', () => {
    expect(ofJob({ ...oneThread, 'job.cpuLimit': 1 }).cause).toBe('cpu-bound');
    expect(ofJob({ ...oneThread, 'job.othersCpu': 7 }).severity).not.toMatch(/notice|serious/);
    expect(ofJob({ ...oneThread, ...gpu(97) }).cause).toBe('gpu-bound');
  });

  it('is unsure without wait states', () => {
    expect(ofJob({})).toMatchObject({ cause: 'single-thread', confidence: 'low' });
  });
});

describe('oversubscribed', () => {
  const crowded = {
    'job.cpu': 8,
    'job.trainer.threads': 64,
    'job.cpuQueued': 56,
    ...timeSpent({ running: 12, queued: 88 }),
  };

  it('fires when its own threads outnumber the cores', () => {
    expect(ofJob(crowded)).toMatchObject({
      cause: 'oversubscribed',
      advice: [{ fix: 'torch.set_num_threads(8)' }, {}],
    });
  });

  it('finds a pool in every worker', () => {
    const pools = {
      'job.cpu': 8,
      'job.workers': 8,
      'job.workerCpu': 7.8,
      'job.workerQueued': 87,
      'job.cpuQueued': 53,
    };
    expect(ofJob({ ...pools, ...timeSpent({ running: 10, queued: 30, workers: 60 }) }).cause).toBe(
      'oversubscribed',
    );
  });

  it('is silent on a pool that fits, beside its own workers', () => {
    expect(
      ofJob({
        ...crowded,
        'job.trainer.threads': 8,
        'job.cpuQueued': 3,
        ...timeSpent({ running: 70, queued: 30 }),
      }).cause,
    ).toBe('cpu-bound');
  });

  it('is silent where the threads were not counted', () => {
    expect(ofJob({ ...crowded, 'job.trainer.threads': null, 'job.cpuQueued': null }).cause).toBe(
      'unknown',
    );
  });
});

describe('cpu-quota', () => {
  const capped = {
    'job.cpu': 0.5,
    'job.cpuLimit': 0.5,
    'job.cpuThrottled': 100,
    ...timeSpent({ running: 25, queued: 75 }),
  };

  it('fires when throttling keeps it off the cores', () => {
    expect(ofJob(capped)).toMatchObject({
      cause: 'cpu-quota',
      lostShare: 0.75,
      headline: expect.stringContaining('Raising it to 2'),
    });
  });

  it('is not taken for a neighbour on a host with cores to spare', () => {
    const pod = {
      'cpu.hostCores': 64,
      'job.cpu': 5.5,
      'job.cpuThrottled': 55,
      'job.othersCpu': 10,
    };
    expect(ofJob({ ...pod, ...timeSpent({ running: 70, queued: 30 }) })).toMatchObject({
      cause: 'cpu-quota',
      headline: expect.stringContaining('Raising it to 12'),
    });
  });

  it('is silent on a quota that the job fits', () => {
    expect(
      ofJob({
        'job.cpu': 1,
        'job.cpuLimit': 1,
        'job.cpuThrottled': 40,
        ...timeSpent({ running: 98, queued: 2 }),
      }).cause,
    ).toBe('cpu-bound');
  });

  it('is silent where throttling is not reported', () => {
    expect(ofJob({ ...capped, 'job.cpuThrottled': null }).cause).toBe('unknown');
  });
});

describe('contention', () => {
  const squeezed = {
    'job.cpu': 2.7,
    'job.trainer.threads': 8,
    'job.cpuQueued': 5.3,
    'job.othersCpu': 5.3,
    ...timeSpent({ running: 34, queued: 66 }),
  };

  it('names who takes the cores', () => {
    const recording = recordingOf(times(10, squeezed));
    recording.addEvents([
      { kind: 'rival', time: 2000, resource: 'cpu', rival: { pid: 9, name: 'ffmpeg' } },
    ]);
    expect(diagnose(recording, ALL_TIME).findings).toMatchObject([
      {
        cause: 'contention',
        headline: expect.stringMatching(/^ffmpeg \(PID 9\) takes the job’s cores/),
      },
    ]);
  });

  it('fires for a neighbour on the GPU, and on the disk', () => {
    expect(
      ofJob({ ...HEALTHY, ...gpu(99), 'gpu.0.processes': 2, 'job.gpu.0.busy': 45 }),
    ).toMatchObject({ cause: 'contention', lostShare: 0.54 });
    const disk = {
      'job.read': 1e7,
      'job.write': 0,
      'disk.read': 2e8,
      'disk.sda.read': 2e8,
      'disk.sda.busy': 100,
    };
    expect(ofJob({ ...disk, ...timeSpent({ running: 30, diskRead: 70 }) }).cause).toBe(
      'contention',
    );
    expect(
      ofJob({ ...disk, 'disk.sda.busy': 10, ...timeSpent({ running: 30, diskRead: 70 }) }).cause,
    ).toBe('disk-read');
  });

  it('is silent on neighbours that cost nothing', () => {
    expect(
      ofJob({
        ...HEALTHY,
        'job.cpu': 4,
        'job.trainer.threads': 4,
        'job.cpuQueued': 0,
        'job.othersCpu': 4,
      }).cause,
    ).toBe('cpu-bound');
    expect(
      ofJob({ ...HEALTHY, ...gpu(98), 'gpu.0.processes': 2, 'job.gpu.0.busy': 97 }).cause,
    ).toBe('gpu-bound');
  });

  it('is silent where others’ use is unknown', () => {
    expect(ofJob({ ...squeezed, 'job.othersCpu': null }).cause).toBe('unknown');
  });
});
