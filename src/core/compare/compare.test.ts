import { describe, expect, it } from 'vitest';
import { JOB } from '../../../test/support/frames';
import { comparisonSchema } from '../../shared/comparison';
import type { Run } from '../../shared/contents';
import type { Frame } from '../../shared/frame';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Job, ProcessRow } from '../../shared/processes';
import { memoryArchive } from '../archive/memory-archive';
import { Recording } from '../recording/recording';
import { StepReader } from '../steps/step-reader';
import { compareArchives } from './compare';
import type { NamedArchive } from './trials';
import { formatChange, formatChangeInterval } from './wording';

interface MadeUp extends Partial<Run> {
  /** The time of each step in turn. */
  stepsMs?: number[];
  startUpMs?: number;
  windDownMs?: number;
  hostname?: string;
  job?: Job | null;
}

let clockMs = 0;

/** A file of one run, whose printed steps go through the real reader into one-second samples. */
function made({
  stepsMs = [],
  startUpMs = 300,
  windDownMs = 50,
  hostname = 'a',
  job = JOB,
  ...run
}: MadeUp): NamedArchive {
  const [recording, reader] = [new Recording(), new StepReader()];
  const startMs = (clockMs += 1e6);
  let [nowMs, sampledMs] = [startMs + startUpMs, startMs];
  const sample = (time: number): void => {
    const frame: Frame = {
      time,
      elapsedMs: time - sampledMs,
      job,
      values: {
        'job.age': time - startMs,
        'mem.used': 2 ** 33,
        'job.memHeld': 2 ** 30,
        'job.time.running': 100,
      },
    };
    recording.append({ ...frame, values: { ...frame.values, ...reader.take(frame) } });
    sampledMs = time;
  };
  const pass = (ms: number): void => {
    for (nowMs += ms; sampledMs + 1000 < nowMs;) sample(sampledMs + 1000);
  };
  for (const [index, ms] of stepsMs.entries()) {
    pass(ms);
    reader.feed('stdout', `step ${index + 1} loss 0.5\n`, Math.round(nowMs));
  }
  pass(windDownMs);
  sample(nowMs);
  if (job && run.wallSeconds === null)
    recording.addEvents([{ kind: 'end', time: nowMs, job, exitCode: 0, signal: null }]);
  const whole: Run = {
    span: recording.span,
    command: ['python', 'train.py'],
    jobName: JOB.name,
    exit: { code: 0, signal: null },
    wallSeconds: (nowMs - startMs) / 1000,
    closed: true,
    ...run,
  };
  const archive = memoryArchive({
    history: recording.toHistory(),
    machine: { ...UNKNOWN_MACHINE, hostname },
    health: {},
    contents: { runs: [whole] },
  });
  return { file: 'run.stall', archive };
}

const steps = (count: number, ms: number): number[] => Array<number>(count).fill(ms);
const paced = (...stepMs: number[]) => stepMs.map((ms) => made({ stepsMs: steps(50, ms) }));
const timed = (...seconds: number[]) => seconds.map((wallSeconds) => made({ wallSeconds }));
const around = (centre: number): number[] =>
  [0.99, 1.01, 1, 0.98, 1.02].map((each) => each * centre);
const gated = (before: NamedArchive[], after: NamedArchive[]) =>
  comparisonSchema.parse(compareArchives({ before, after }, 0.05));

describe('a comparison', { timeout: 60_000 }, () => {
  it('goes by steps where both sides have them', () => {
    const comparison = gated(paced(...around(310)), paced(...around(100)));
    expect(comparison).toMatchObject({
      headline: '3.1× faster, mean of 5 runs',
      outcome: 'faster',
      basis: 'stepsPerSecond',
      gate: { regressed: false, reason: '3.1× faster by steps per second.' },
      after: { timeShares: { 'job.time.running': 1 } },
      notes: [],
    });
    expect(comparison.measures.stepsPerSecond.after?.mean).toBeCloseTo(10, 2);
    expect(comparison.measures.peakMemoryBytes.after).toMatchObject({
      mean: 2 ** 30,
      deviation: 0,
    });
    expect(comparison.measures.peakGpuMemoryBytes).toEqual({
      before: null,
      after: null,
      ratio: null,
    });
  });

  it('goes by wall time where a run has none, and says so', () => {
    const { basis, notes, speedup } = gated(paced(100, 101), timed(10.7, 10.8));
    expect([basis, notes]).toEqual([
      'wallSeconds',
      [expect.stringContaining('no steps were seen')],
    ]);
    expect(speedup?.mean).toBeCloseTo(0.5, 2);
  });

  it.each<[string, MadeUp]>([
    ['a run of under a second', { stepsMs: steps(12, 40) }],
    ['a long start-up and end', { stepsMs: steps(50, 40), startUpMs: 9400, windDownMs: 7000 }],
    ['compiling in the first steps', { stepsMs: [3000, 40, 2500, ...steps(100, 40)] }],
    ['the same before many more steps', { stepsMs: [3000, 40, 2500, ...steps(3000, 40)] }],
  ])('finds the true pace despite %s', (_, run) => {
    const { before } = compareArchives({ before: [made(run)], after: [] });
    expect(before.runs[0]?.figures.stepsPerSecond).toBeCloseTo(25, 2);
  });

  it('counts stalls that come again and again', () => {
    const stalling = made({
      stepsMs: steps(1000, 40).map((ms, at) => (at % 50 === 49 ? ms + 2000 : ms)),
    });
    const { before } = compareArchives({ before: [stalling], after: [] });
    expect(before.runs[0]?.figures.stepsPerSecond).toBeCloseTo(12.5, 0);
  });

  it('does not time steps that a buffer lets go all at once', () => {
    const held = () => made({ stepsMs: [4000, ...steps(40, 0), 8, ...steps(40, 0)] });
    const { basis, notes } = gated([held(), held()], [held(), held()]);
    expect([basis, notes]).toEqual(['wallSeconds', [expect.stringContaining('python -u')]]);
  });

  it('says what else differs', () => {
    const other = (ms: number) =>
      made({ stepsMs: steps(100, ms), hostname: 'b', command: ['python', 'train.py', '--secret'] });
    const { notes, outcome } = gated(paced(100, 101, 99), [100, 101, 99].map(other));
    expect(outcome).toBe('within-noise');
    expect(notes).toEqual(
      [
        '50 steps before and 100 after',
        'By wall time it is',
        'machines (a, b)',
        'different commands',
      ].map((part) => expect.stringContaining(part)),
    );
    expect(notes.join()).not.toContain('secret');
  });

  it('sets a machine’s memory against another’s, and not against a job’s', () => {
    const machine = [made({ job: null, command: null, exit: null, wallSeconds: null })];
    const peakBefore = (after: NamedArchive[]) =>
      gated(machine, after).measures.peakMemoryBytes.before;
    expect([peakBefore(machine)?.mean, peakBefore(timed(1))]).toEqual([2 ** 33, null]);
  });

  it('takes a wall time that is not stored from the job’s age, unless that may be a child’s', () => {
    const unstated = (seconds: number, childTicks: number): NamedArchive => {
      const { file, archive } = made({ windDownMs: seconds * 1000 - 300, wallSeconds: null });
      const rows = [0, childTicks].map(
        (ticks) => ({ startTime: JOB.startTime + ticks }) as ProcessRow,
      );
      return {
        file,
        archive: { ...archive, processesAt: (time) => ({ time, rows, unresolvedGpuUse: [] }) },
      };
    };
    const { before, gate } = gated([unstated(10, 0), unstated(10.1, 5)], timed(12, 12.1));
    expect(before.runs.map(({ figures }) => figures.wallSeconds)).toEqual([10, 10.1]);
    expect(gate?.regressed).toBe(true);
    expect(
      gated([unstated(10, 0), unstated(10.1, 0), unstated(20, 30)], timed(12, 12.1)),
    ).toMatchObject({
      gate: { regressed: null },
      notes: [
        expect.stringContaining('from the job’s age'),
        expect.stringContaining('Record again'),
      ],
    });
  });

  it('claims nothing from one run a side', () => {
    expect(gated(timed(2), timed(1))).toMatchObject({
      headline: '2.0× faster, from 1 run a side: too few to rule out noise',
      outcome: 'unknown',
      gate: { regressed: null, reason: expect.stringContaining('Too few runs') },
    });
  });

  it('counts a file once on a side, and says when it is on both', () => {
    const one = timed(2);
    expect(gated([...one, ...one], timed(3, 3.1)).gate?.regressed).toBeNull();
    const both = timed(2, 2.1);
    expect(gated(both, both)).toMatchObject({
      gate: { regressed: false },
      notes: [expect.stringContaining('compared with itself')],
    });
  });
});

describe('the gate', { timeout: 60_000 }, () => {
  it.each([
    [around(11.5), true, '15% slower by wall time, beyond both the 5% allowed and the noise.'],
    [[10.4, 10.41, 10.39, 10.4], false, '4% slower by wall time, within the 5% allowed.'],
    [[8, 12, 16], false, 'but within the noise. It may be up to'],
  ])('judges %j against 10 s', (after, regressed, reason) => {
    expect(gated(timed(...around(10)), timed(...after)).gate).toMatchObject({
      regressed,
      reason: expect.stringContaining(reason),
    });
  });

  it('means the same by 5% for steps as for wall time', () => {
    const judge = (ms: number) => gated(paced(1000, 1000), paced(ms, ms)).gate?.regressed;
    expect([judge(1049), judge(1051)]).toEqual([false, true]);
  });

  it('sees a slowdown past a cold first run', () => {
    expect(gated(timed(19, 10, 10.1, 9.9, 10), timed(...around(11.5)))).toMatchObject({
      headline: '15% slower, mean of 4 and 5 runs',
      gate: { regressed: true },
      notes: [expect.stringContaining('far slower than the others, at 19 s')],
    });
  });

  it('counts a slow run of the change that would otherwise pass for a gain', () => {
    expect(gated(timed(...around(10)), timed(9, 9.1, 30, 8.9, 9))).toMatchObject({
      headline: 'No change beyond the noise, mean of 5 runs',
      gate: { reason: expect.stringContaining('It may be up to') },
      notes: [expect.stringContaining('and counted: run.stall (after), at 30 s')],
    });
  });

  it('does not fail a change that cures an occasional stall at a small cost', () => {
    expect(gated(timed(10, 10.1, 30, 9.9, 10), timed(...around(11))).gate?.regressed).toBe(false);
  });

  it.each<[MadeUp, string]>([
    [{ exit: { code: 1, signal: null } }, 'exit code 1'],
    [{ exit: { code: null, signal: 'SIGKILL' } }, 'killed by SIGKILL'],
    [{ interruptedBy: 'SIGTERM' }, 'interrupted by SIGTERM'],
    [{ exit: null, closed: false }, 'has not finished'],
    [{ exit: { code: null, signal: null } }, 'has not finished'],
  ])('refuses a quick run with %j, which never counts', (ending, why) => {
    const failed = made({ wallSeconds: 0.1, ...ending });
    expect(gated(timed(10, 10.1), [...timed(10.1, 10), failed])).toMatchObject({
      headline: 'No change beyond the noise, mean of 2 runs (1 failed run left out)',
      gate: { regressed: null, reason: expect.stringContaining(why) },
    });
    expect(gated(timed(10, 10.1), [failed])).toMatchObject({ outcome: 'unknown', speedup: null });
  });

  it('refuses what `record` made, whose memory is still compared', () => {
    const watched = () => made({ command: null, exit: null, wallSeconds: null });
    expect(gated([watched(), watched()], [watched(), watched()])).toMatchObject({
      basis: null,
      measures: { peakMemoryBytes: { after: { runs: 2 } } },
      gate: {
        regressed: null,
        reason: expect.stringContaining('does not show that its job succeeded'),
      },
    });
  });
});

it.each([
  ['wallSeconds', 0.8, 0.5, 0.9, '25% faster', '1.1× to 2.0× faster'],
  ['wallSeconds', 3, 2.98, 3.02, '3.0× slower', '2.98× to 3.02× slower'],
  ['wallSeconds', 3, 3, 3, '3.0× slower', '3.00× slower'],
  ['peakMemoryBytes', 0.68, 0.62, 0.72, '32% less', '28% to 38% less'],
  ['peakMemoryBytes', 0.6, 0.55, 0.72, '1.7× less', '1.4× to 1.8× less'],
  ['stepsPerSecond', 0.8, 0.7, 1.1, '25% slower', '43% slower to 10% faster'],
  ['peakMemoryBytes', 0.8, 0.75, 0.85, '20% less', '15% to 25% less'],
  ['peakMemoryBytes', 1, 1, 1, 'the same', ''],
] as const)('words a change in %s of %f', (measure, mean, low, high, change, interval) => {
  const ratio = { mean, interval: { low, high } };
  expect([formatChange(measure, ratio), formatChangeInterval(measure, ratio)]).toEqual([
    change,
    interval,
  ]);
});
