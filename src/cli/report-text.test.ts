import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { WriteStream } from 'node:tty';
import type { Finding, Report } from '../shared/report';
import { renderReport } from './report-text';
import type { Terminal } from './report/page';

const GIB = 2 ** 30;
const PIPE = { isTTY: false, columns: 200 } as Terminal;
const terminalOf = (columns: number): Terminal => ({ isTTY: true, columns, hasColors: () => true });
const ranging = (mean: number, max = mean) => ({ mean, min: mean, max, p95: max });

const FINDING: Finding = {
  cause: 'disk-write',
  confidence: 'high',
  severity: 'notice',
  headline: 'Checkpoints hold training up.',
  lostShare: 0.1,
  speedup: null,
  recurrence: { periodSeconds: 60, gapSeconds: 6, count: 9, gaps: [] },
  range: null,
  evidence: [],
  advice: [{ text: 'Save less often.' }],
  etaSeconds: null,
};
const FIX = 'loader = DataLoader(data, batch_size=64, num_workers=8, persistent_workers=True)';
const VERDICT = {
  ...FINDING,
  cause: 'loader-cpu',
  severity: 'serious',
  headline: 'Training waits for its data loader 58% of the time, while 6 cores sit idle.',
  speedup: { low: 1.8, high: 2.9 },
  recurrence: null,
  evidence: [{ text: 'Both workers are busy.', metrics: [] }],
  advice: [{ text: 'Use more workers.', fix: FIX }],
} satisfies Finding;

const REPORT: Report = {
  format: 1,
  startedAt: null,
  durationSeconds: 600,
  machine: {
    hostname: 'box',
    system: 'Linux',
    cpuModel: null,
    cpuLimited: false,
    memoryLimited: false,
    gpus: ['0', '1'].map((id) => ({ id, name: 'GPU', driver: null })),
  },
  job: { pid: 42, name: 'python train.py', gpuInferred: false },
  verdict: VERDICT,
  findings: [
    {
      ...FINDING,
      cause: 'ram-exhaustion',
      headline: 'Memory is growing.',
      recurrence: null,
      etaSeconds: 720,
      advice: [],
    },
    VERDICT,
    FINDING,
  ],
  phases: [{ kind: 'start-up', from: 0, to: 6200 }],
  timeShares: {
    'job.time.running': 0.32,
    'job.time.workers': 0.58,
    'job.time.diskWrite': 0.1,
    'job.time.lock': 0,
  },
  exit: { code: 0, signal: null },
  metrics: {
    'job.cpu': ranging(2.4, 3.1),
    'job.cpuLimit': ranging(8),
    'job.mem': ranging(GIB, 12 * GIB),
    'job.memLimit': ranging(16 * GIB),
    'job.gpu.0.busy': ranging(0),
    'job.gpu.1.busy': ranging(31, 95),
    'job.time.running': ranging(99),
  },
  collectors: { pressure: { state: 'denied', reason: 'Pressure cannot be read.' } },
  steps: { count: 5040, perSecond: 8.5, seconds: { mean: 0.118, deviation: 0.02, slowest: 6.1 } },
  trace: null,
};

describe('the terminal report', () => {
  afterEach(() => vi.unstubAllEnvs());

  it('sets a usual run on one screen', () => {
    expect(renderReport(REPORT, PIPE, { savedTo: 'run.stall' })).toMatchInlineSnapshot(`
      "Stallwatch · python train.py (PID 42) · 10 min · box
      The job finished.

      ● Training waits for its data loader 58% of the time, while 6 cores sit idle.
        loader-cpu · high confidence · 1.8–2.9× faster if fixed
        - Both workers are busy.

      Also      ● Memory is growing (about 12 min left).
                ● Checkpoints hold training up (6 s every 1 min).

      Time      Waiting for workers  ━━━━━━━━━━━━········  58%
                Computing            ━━━━━━··············  32%
                Waiting for writes   ━━··················  10%

      Peaks     CPU                  ━━━━━━━━············  3.1 of 8 cores, mean 2.4
                Memory               ━━━━━━━━━━━━━━━·····  12 GiB of 16 GiB
                GPU 1                ━━━━━━━━━━━━━━━━━━━·  95%, mean 31%

      Pace      5,040 steps, 8.5 a second · 118 ms ± 20 ms each, slowest 6.1 s
                Start-up took 6.2 s

      Try       1. Use more workers.
                     loader = DataLoader(data, batch_size=64, num_workers=8, persistent_workers=True)
                2. For disk-write: Save less often.

      Missing   Pressure cannot be read.
      Saved     run.stall
      "
    `);
  });

  it('sets held memory against the limit, without the libraries that others are charged for', () => {
    const metrics = {
      ...REPORT.metrics,
      'job.mem': ranging(17 * GIB),
      'job.memHeld': ranging(15 * GIB),
    };
    expect(renderReport({ ...REPORT, metrics }, PIPE)).toMatch(/Held memory .* 15 GiB of 16 GiB/);
  });

  it('gives a killed job’s reason before the verdict, and its advice first', () => {
    const death: Finding = {
      ...FINDING,
      cause: 'oom-killed',
      headline: 'Out of memory.',
      advice: [{ text: 'Raise the limit.' }],
    };
    const text = renderReport(
      { ...REPORT, exit: { code: null, signal: 'SIGKILL' }, findings: [death] },
      PIPE,
    );
    expect(text).toMatch(/killed by SIGKILL.*Out of memory.*Training waits.*1\. Raise the limit/s);
  });

  it('leaves out what is unknown, instead of showing zeros', () => {
    const text = renderReport(
      { ...REPORT, metrics: {}, timeShares: {}, steps: null, phases: [] },
      PIPE,
    );
    expect(text).not.toMatch(/^(Time|Pace|Peaks)/m);
    expect(text).toContain('--step-pattern');
  });

  it('fits any width, and keeps a fix on one line', () => {
    const property = fc.property(fc.integer({ min: 30, max: 140 }), (columns) => {
      const lines = stripVTControlCharacters(renderReport(REPORT, terminalOf(columns))).split('\n');
      expect(lines.filter((line) => line.length > columns && line.trim() !== FIX)).toEqual([]);
      expect(lines.map((line) => line.trim())).toContain(FIX);
    });
    fc.assert(property, { seed: 1, numRuns: 30, examples: [[30], [63], [64]] });
  });

  it('has colours only on a terminal, and not under NO_COLOR', () => {
    expect(renderReport(REPORT, terminalOf(80))).toContain('\x1b[');
    vi.stubEnv('TERM', 'xterm-256color');
    vi.stubEnv('FORCE_COLOR', undefined);
    vi.stubEnv('NO_COLOR', '1');
    const hasColors = () => WriteStream.prototype.hasColors();
    expect(renderReport(REPORT, { ...terminalOf(80), hasColors })).toBe(renderReport(REPORT, PIPE));
  });

  it('passes no control character on from a name, a fix or a path', () => {
    const name = '\x1b[2J\r\u202eboo';
    const text = renderReport(
      {
        ...REPORT,
        job: { pid: 1, name, gpuInferred: false },
        verdict: {
          ...VERDICT,
          headline: name,
          evidence: [{ text: name, metrics: [] }],
          advice: [{ text: name, fix: name }],
        },
      },
      PIPE,
      { savedTo: name },
    );
    expect(text.split('�[2J��boo')).toHaveLength(7);
  });
});
