import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DISK_BOUND, gpu, HEALTHY, WITH_JOB } from '../../../../test/support/diagnosis';
import { GIB, JOB, timeSpent } from '../../../../test/support/frames';
import { renderReport } from '../../../cli/report-text';
import { ALL_TIME } from '../../../shared/frame';
import { UNKNOWN_MACHINE } from '../../../shared/machine';
import type { Values } from '../../../shared/metrics';
import type { Job } from '../../../shared/processes';
import { reportSchema } from '../../../shared/report';
import { memoryArchive } from '../../archive/memory-archive';
import { markdownReport } from '../../export/markdown';
import { tracksOf } from '../../export/trace-spans';
import { Recording } from '../../recording/recording';
import { reportOn } from '../../report';

const [MINUTE, HOUR] = [60, 3600];
const START = Date.UTC(2026, 0, 6);

const FAST: Values = { ...WITH_JOB, ...HEALTHY, 'job.write': 0, 'job.steps': 10 };
const SLOW: Values = { ...FAST, ...DISK_BOUND, 'job.steps': 3 };
const SAVING: Values = {
  ...FAST,
  ...timeSpent({ diskWrite: 100 }),
  'job.write': 200e6,
  'job.steps': 0,
};

interface Options {
  job?: Job | null;
  every?: number;
  times?: 'clock' | 'elapsed' | 'order';
}

/** Null leaves a second unrecorded. */
function archiveOf(seconds: number, at: (second: number) => Values | null, options: Options = {}) {
  const { job = JOB, every = 1, times = 'clock' } = options;
  const recording = new Recording(undefined, Infinity);
  for (let second = 0; second < seconds; second += every) {
    const values = at(second);
    const time = START + (second + every) * 1000;
    if (values) recording.append({ time, elapsedMs: every * 1000, values, job });
  }
  const history = recording.toHistory();
  return memoryArchive({ history, machine: UNKNOWN_MACHINE, health: {}, contents: { times } });
}

const reportOf = (...args: Parameters<typeof archiveOf>) => reportOn(archiveOf(...args), ALL_TIME);

/** Each as its first second, its length and its cause. */
const episodesOf = (...args: Parameters<typeof archiveOf>) =>
  (reportOf(...args).episodes ?? []).map(({ from, to, verdict }) => [
    (from - START) / 1000,
    (to - from) / 1000,
    verdict.cause,
  ]);

const within = (second: number, from: number, length: number) =>
  second >= from && second < from + length;
const stalled = (second: number) => within(second, 2 * HOUR + 8, 20 * MINUTE);
const night = (second: number) => (stalled(second) ? SLOW : FAST);
const STALL = [2 * HOUR + 8, 20 * MINUTE, 'disk-read'];

const logged = (busy: number, vramGib = 20): Values => ({
  'gpu.busy': busy,
  'gpu.0.busy': busy,
  'gpu.memUsed': vramGib * GIB,
  'gpu.0.memUsed': vramGib * GIB,
});

describe('a slowdown', () => {
  it('is measured and judged beside a verdict that stays healthy', () => {
    const report = reportOf(4 * HOUR, night);
    expect(report).toMatchObject({ verdict: { severity: 'ok' }, findings: [] });
    expect(reportSchema.parse(report).episodes).toMatchObject([
      {
        from: Date.UTC(2026, 0, 6, 2, 0, 8),
        to: Date.UTC(2026, 0, 6, 2, 20, 8),
        measure: 'steps',
        usual: 10,
        during: 3,
        slowdown: 0.7,
        lostSeconds: 840,
        verdict: { cause: 'disk-read' },
      },
    ]);
  });

  it('is found by waits where there are no steps', () => {
    const { episodes } = reportOf(4 * HOUR, (second) => ({ ...night(second), 'job.steps': null }));
    expect(episodes).toMatchObject([{ measure: 'waiting', usual: 0, during: 71 }]);
  });

  it('is found in a log of GPUs, and named by offsets where that has no clock', () => {
    const at = (second: number) => logged(second < 600 ? 0 : stalled(second) ? 30 : 96);
    const report = reportOf(4 * HOUR, at, { job: null, times: 'elapsed' });
    expect(report.episodes).toMatchObject([{ measure: 'gpu-busy', usual: 96, during: 30 }]);
    expect(renderReport(report, process.stderr)).toContain('--from 7208s --to 8408s');
    expect(episodesOf(4 * HOUR, at, { job: null, times: 'order' })).toEqual([]);
  });

  it('is found when it lasts for most of the night', () => {
    expect(episodesOf(4 * HOUR, (second) => (second < HOUR ? FAST : SLOW))).toEqual([
      [HOUR, 3 * HOUR, 'disk-read'],
    ]);
  });

  it('is found among the checkpoints of a folded day', () => {
    const at = (second: number) =>
      !stalled(second) && second % 600 >= 570 ? SAVING : night(second);
    const [episode, ...others] = reportOf(24 * HOUR, at).episodes ?? [];
    expect(others).toEqual([]);
    expect(episode?.verdict.cause).toBe('disk-read');
    expect(Math.abs((episode?.lostSeconds ?? 0) - 840)).toBeLessThan(60);
  });

  it('is listed each night of a week, the costliest five', () => {
    const at = (second: number) => {
      const day = Math.floor(second / (24 * HOUR));
      return within(second % (24 * HOUR), 3 * HOUR, (20 + day) * MINUTE) ? SLOW : FAST;
    };
    expect(episodesOf(7 * 24 * HOUR, at, { every: 10 })).toEqual(
      [6, 5, 4, 3, 2].map((day) => [(day * 24 + 3) * HOUR, (20 + day) * MINUTE, 'disk-read']),
    );
  });

  it('is told in the terminal, in Markdown and in a trace', () => {
    const archive = archiveOf(4 * HOUR, night);
    const report = reportOn(archive, ALL_TIME);
    for (const text of [renderReport(report, process.stderr), markdownReport(archive, ALL_TIME)]) {
      expect(text).toContain('A slowdown cost 14 min.');
      expect(text).toContain('70% slower for 20 min');
      expect(text).toContain('Waiting for the disk 71%');
      expect(text).toContain('--from 2026-01-06T02:00:08Z --to 2026-01-06T02:20:08Z');
    }
    expect(tracksOf(report, []).find(({ name }) => name === 'Slowdowns')?.spans).toMatchObject([
      { name: '70% slower for 20 min: disk-read', from: START + 7_208_000 },
    ]);
  });

  it('is the only one found, however noisy the pace and seldom the counter', () => {
    const noise = fc.array(fc.integer({ min: -30, max: 30 }), { minLength: 997, maxLength: 997 });
    fc.assert(
      fc.property(noise, fc.integer({ min: 1, max: 90 }), (percents, printEvery) => {
        let unprinted = 0;
        const at = (second: number): Values => {
          unprinted += (stalled(second) ? 3 : 10) * (1 + (percents[second % 997] ?? 0) / 100);
          const steps = second % printEvery === 0 ? unprinted : 0;
          unprinted -= steps;
          return { ...night(second), 'job.steps': steps };
        };
        const near = (seconds: number) => expect.closeTo(seconds, -2.7);
        expect(episodesOf(4 * HOUR, at)).toEqual([[near(7208), near(1200), 'disk-read']]);
      }),
      { seed: 4, numRuns: 8 },
    );
  });
});

describe('no slowdown is made of', () => {
  const EVALUATING = { ...FAST, 'job.steps': 0 };
  const onGpu = (waiting: number): Values => ({
    ...WITH_JOB,
    ...gpu(97),
    ...timeSpent({ running: 100 - waiting, workers: waiting }),
  });
  it.each<[string, (second: number) => Values | null]>([
    ['a job that is slow throughout', () => SLOW],
    ['a slow start', (second) => (second < 15 * MINUTE ? SLOW : FAST)],
    ['a gap in the recording', (second) => (stalled(second) ? null : FAST)],
    ['a brief stall', (second) => (within(second, HOUR, 40) ? SLOW : FAST)],
    ['regular checkpoints', (second) => (second % 1800 >= 1620 ? SAVING : FAST)],
    ['one evaluation', (second) => (stalled(second) ? EVALUATING : FAST)],
    [
      'an evaluation with a bar, that waits for its data',
      (second) => (stalled(second) ? { ...SLOW, 'job.steps': 0, 'job.evaluating': 100 } : FAST),
    ],
    ['waits that leave the GPU busy', (second) => onGpu(stalled(second) ? 60 : 0)],
  ])('%s', (_, at) => expect(episodesOf(4 * HOUR, at)).toEqual([]));

  it('a short run', () => {
    expect(episodesOf(540, (second) => (within(second, 300, 120) ? SLOW : FAST))).toEqual([]);
  });

  it('the next program in a log of GPUs', () => {
    const at = (second: number) =>
      second < HOUR ? logged(96) : second < HOUR + 20 ? logged(0, 0) : logged(40);
    expect(episodesOf(4 * HOUR, at, { job: null })).toEqual([]);
  });

  it('regular checkpoints, which hide no stall either', () => {
    const at = (second: number) => (within(second % HOUR, 2400, 180) ? SAVING : night(second));
    expect(episodesOf(6 * HOUR, at)).toEqual([STALL]);
  });
});

it('finds the recurring gaps of a folded day', () => {
  const { verdict, episodes } = reportOf(24 * HOUR, (second) =>
    second % 600 >= 510 ? SAVING : FAST,
  );
  expect(episodes).toBeUndefined();
  expect(verdict).toMatchObject({
    cause: 'disk-write',
    recurrence: { periodSeconds: expect.closeTo(600, -1), gapSeconds: expect.closeTo(90, -1.3) },
  });
});
