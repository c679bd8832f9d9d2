import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  gpu,
  HEALTHY,
  liveOver,
  ofRun,
  recordingOf,
  times,
  WITH_JOB,
} from '../../../../test/support/diagnosis';
import { extend, GIB, JOB } from '../../../../test/support/frames';
import { ALL_TIME } from '../../../shared/frame';
import type { Values } from '../../../shared/metrics';
import { Recording } from '../../recording/recording';
import { diagnose } from '../diagnose';
import { LiveDiagnosis } from '../live-diagnosis';

const MIB = 2 ** 20;
const holding = (mib: number): Values => ({
  ...HEALTHY,
  'job.memHeld': mib * MIB,
  'job.memLimit': 16 * GIB,
  'job.memAvailable': 16 * GIB - mib * MIB,
});
const findingsOver = (seconds: number, at: (second: number) => Values) =>
  ofRun(times(seconds, (second) => ({ ...HEALTHY, ...at(second) }))).findings;

describe('ram-exhaustion', () => {
  it('forecasts a steady leak against the job’s limit, through noise', () => {
    const noise = fc.array(fc.integer({ min: 0, max: 60 }), { minLength: 120, maxLength: 120 });
    fc.assert(
      fc.property(fc.integer({ min: 10, max: 80 }), noise, (mibPerSecond, peaks) => {
        const [finding] = findingsOver(120, (second) =>
          holding(2000 + second * mibPerSecond + peaks[second]),
        );
        const expected = (16 * 1024 - 2000) / mibPerSecond - 119;
        expect(finding.cause).toBe('ram-exhaustion');
        expect(Math.abs(finding.etaSeconds! / expected - 1)).toBeLessThan(0.2);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it('finds a leak that starts late, and one that grows once an epoch', () => {
    expect(
      findingsOver(600, (second) => holding(2000 + Math.max(0, second - 420) * 20)),
    ).toMatchObject([{ cause: 'ram-exhaustion' }]);
    expect(
      findingsOver(600, (second) => holding(2000 + Math.floor(second / 60) * 500)),
    ).toMatchObject([{ etaSeconds: expect.closeTo(1180, -2.6) }]);
  });

  it.each<[string, (second: number) => Values]>([
    ['warm-up', (second) => holding(8000 - 6000 * Math.exp(-second / 4))],
    ['a plateau', (second) => holding(2000 + Math.min(second, 6) * 500)],
    ['one step up', (second) => holding(second < 50 ? 2000 : 9000)],
    [
      'a burst in a long run',
      (second) => holding(2000 + Math.min(12, Math.max(0, second - 80)) * 150),
    ],
    ['mapped files', (second) => ({ ...holding(2000), 'job.mem': (2000 + second * 100) * MIB })],
    [
      'a neighbour',
      (second) => ({ ...holding(2000), 'job.memAvailable': (14_000 - second * 100) * MIB }),
    ],
  ])('never takes %s for a leak', (_, at) => {
    expect(liveOver(times(100, at)).flatMap(({ findings }) => findings)).toEqual([]);
  });

  it('does not take memory that each epoch gives back for a leak', () => {
    expect(findingsOver(299, (second) => holding(2000 + (second % 30) * 100))).toEqual([]);
  });

  it('points at the workers when the training process does not grow', () => {
    const [finding] = findingsOver(60, (second) => ({
      ...holding(2000 + second * 50),
      'job.trainer.heap': GIB,
      'job.workers': 4,
    }));
    expect(finding.advice[0].text).toContain('forked worker');
  });

  it('is silent where the job’s memory is unknown', () => {
    expect(
      findingsOver(60, (second) => ({ ...holding(2000 + second * 50), 'job.memHeld': null })),
    ).toEqual([]);
  });
});

describe.each<[string, (usedGib: number) => Values, Values]>([
  ['vram-exhaustion', (used) => gpu(97, 60 + used), { 'gpu.0.memTotal': null }],
  [
    'shm-exhaustion',
    (used) => ({ 'mem.shmTotal': 20 * GIB, 'mem.shmUsed': used * GIB }),
    { 'mem.shmTotal': null },
  ],
  [
    'disk-full',
    (used) => ({ 'job.diskFree': (20 - used) * GIB, 'job.write': GIB / 10 }),
    { 'job.diskFree': null },
  ],
])('%s', (cause, using, missing) => {
  it('gives the time left', () => {
    expect(findingsOver(101, (second) => using(second / 10))).toMatchObject([
      { cause, etaSeconds: 100 },
    ]);
  });

  it('is silent once use has levelled off, however high', () => {
    expect(findingsOver(101, (second) => using(Math.min(19.5, second)))).toEqual([]);
  });

  it('is silent without the limit', () => {
    expect(findingsOver(101, (second) => ({ ...using(second / 10), ...missing }))).toEqual([]);
  });
});

it('does not warn of a disk that others fill', () => {
  expect(
    findingsOver(101, (second) => ({ 'disk.sdb.free': (20 - second / 10) * GIB, 'job.write': 0 })),
  ).toEqual([]);
});

describe('oom-killed', () => {
  const leaking = times(30, (second) => holding(1300 + second * 500));
  const end = { kind: 'end', time: 30_500, job: JOB, exitCode: null, signal: 'SIGKILL' } as const;
  const kill = { kind: 'oom-kill', time: 30_500, job: JOB, certain: true } as const;
  const findingsWith = (events: Parameters<Recording['addEvents']>[0], seconds = leaking) => {
    const recording = recordingOf(seconds);
    recording.addEvents(events);
    return diagnose(recording, ALL_TIME).findings;
  };

  it('gives the limit, and the leak that led to it', () => {
    const findings = findingsWith([kill, end]);
    expect(findings).toMatchObject([
      {
        cause: 'oom-killed',
        headline: 'The kernel killed the job: it reached its 16 GiB memory limit.',
      },
    ]);
    expect(JSON.stringify(findings[0].evidence)).toContain('500 MiB a second');
  });

  it('is silent on another kill, and on another job’s', () => {
    expect(
      findingsWith([end, { ...kill, job: { ...JOB, pid: 7 } }], times(30, holding(2000))),
    ).toEqual([]);
  });

  it('is still told where memory was not measured', () => {
    expect(findingsWith([kill, end], times(30, HEALTHY))[0].headline).toContain('memory ran out');
  });

  it('stays in the window after the job has gone', () => {
    const [recording, live] = [new Recording(), new LiveDiagnosis()];
    for (const values of leaking) live.update(extend(recording, 1, { ...WITH_JOB, ...values }));
    recording.addEvents([kill, end]);
    const later = times(60, {}).map(() => live.update(extend(recording, 1, WITH_JOB, null)));
    expect(later.at(-1)?.findings).toMatchObject([{ cause: 'oom-killed' }]);
  });
});
