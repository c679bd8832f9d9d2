import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { importText, reportOnText, stampOf } from '../../../../test/support/gpu-logs';
import { ALL_TIME } from '../../../shared/frame';
import { reportOn } from '../../report';

vi.setConfig({ testTimeout: 60_000 });

const logAt = (...stamps: string[]): string =>
  `timestamp;index;utilization.gpu\n${stamps.map((stamp, at) => `${stamp};0;${at % 100}\n`).join('')}`;
const every = (stepMs: number, from: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => stampOf(Date.parse(`${from}Z`) + at * stepMs));

beforeEach(() => void vi.stubEnv('TZ', 'Europe/Berlin'));
afterEach(() => void vi.unstubAllEnvs());

describe('spellings', () => {
  it.each([
    '2026/03/19 15:04:SS.000',
    '2026-03-19T14:04:SSZ',
    '2026-03-19 10:34:SS-03:30',
    '2026-03-19 15:04:SS,000',
    '3/19/2026 3:04:SS PM',
    '19/03/26 15:04:SS',
    '19.03.2026 15:04:SS',
    '19-Mar-2026 15:04:SS',
    'March 19, 2026 15:04:SS',
    'Thu Mar 19 14:04:SS UTC 2026',
    'Thu 19 Mar 2026 03:04:SS PM CET',
    '17739290SS',
    '17739290SS000',
  ])('reads %s', async (pattern) => {
    const [first, last] = pattern.includes(':') ? ['10', '12'] : ['50', '52'];
    const report = await reportOnText(
      logAt(pattern.replace('SS', first), pattern.replace('SS', last)),
    );
    expect(report).toMatchObject({ startedAt: '2026-03-19T14:04:10.000Z', durationSeconds: 2 });
  });

  it.each([
    [['46100.62789352', '46100.62791667'], '2026-03-19T14:04:10.000Z'],
    [['23:59:59', '00:00:01'], null],
    [['59:59.2', '00:01.2'], null],
    [['0.5', '2.5'], null],
  ])('reads %j', async (stamps, startedAt) => {
    expect(await reportOnText(logAt(...stamps))).toMatchObject({ startedAt, durationSeconds: 2 });
  });

  it('takes times from a line of date before each call', async () => {
    const call = (second: number) =>
      `Thu Mar 19 15:04:${second} CET 2026\nutilization.gpu [%]\n50 %\n`;
    expect(await reportOnText([10, 20, 30].map(call).join(''))).toMatchObject({
      startedAt: '2026-03-19T14:04:10.000Z',
      durationSeconds: 20,
    });
  });
});

describe('a day that could be a month', () => {
  const oneDay = logAt('01/02/2024 10:00:00', '01/02/2024 10:00:05');

  it('leaves the date open until the user settles it', async () => {
    const open = await reportOnText(oneDay);
    expect(open).toMatchObject({ startedAt: null, durationSeconds: 5 });
    expect(open.source?.notes.join()).toContain('--columns time:mdy,index,utilization.gpu');
    const { startedAt } = await reportOnText(oneDay, { columns: 'time:dmy,index,util' });
    expect(startedAt).toBe('2024-02-01T09:00:00.000Z');
  });

  it('is settled by the next day', async () => {
    const { startedAt } = await reportOnText(logAt('01/02/2024 23:59:59', '01/03/2024 00:00:00'));
    expect(startedAt).toBe('2024-01-02T22:59:59.000Z');
  });

  it('is asked about where the length depends on it', async () => {
    await expect(importText(logAt('01/02/2024 10:00', '02/03/2024 10:00'))).rejects.toThrow(
      'time:dmy',
    );
  });
});

describe('daylight saving', () => {
  const autumn = [
    ...every(60_000, '2026-10-25T02:30', 30),
    ...every(60_000, '2026-10-25T02:00', 91),
  ];
  it.each([
    ['clocks that go back', 'Europe/Berlin', autumn, '2026-10-25T00:30:00.000Z'],
    ['the same, read in another zone', 'UTC', autumn, '2026-10-25T02:30:00.000Z'],
    [
      'a start in the repeated hour',
      'Europe/Berlin',
      every(60_000, '2026-10-25T02:30', 121),
      '2026-10-25T01:30:00.000Z',
    ],
    [
      'clocks that go forward',
      'Europe/Berlin',
      [...every(60_000, '2026-03-29T01:00', 60), ...every(60_000, '2026-03-29T03:00', 61)],
      '2026-03-29T00:00:00.000Z',
    ],
    [
      'a log in UTC, whose clocks do not',
      'Europe/Berlin',
      every(60_000, '2026-03-29T01:30', 121),
      '2026-03-29T00:30:00.000Z',
    ],
  ])('keeps order and length with %s', async (_, zone, stamps, startedAt) => {
    vi.stubEnv('TZ', zone);
    const report = await reportOnText(logAt(...stamps));
    expect(report).toMatchObject({ startedAt, durationSeconds: 7200 });
    expect(report.source?.notes.join()).not.toMatch(/gap|sorted/);
  });
});

describe('spacing', () => {
  it('spreads samples whose times were cut to the minute', async () => {
    const cut = every(5000, '2026-03-19T15:04:40', 60).map((stamp) => stamp.slice(0, 16));
    expect(await reportOnText(logAt(...cut))).toMatchObject({
      startedAt: '2026-03-19T14:04:40.000Z',
      durationSeconds: 295,
    });
  });

  it('makes up no length where the times are lost, and takes one that is given', async () => {
    const text = logAt(...Array<string>(11).fill('1.77393E+09'));
    expect(await reportOnText(text)).toMatchObject({ startedAt: null, durationSeconds: null });
    expect(await reportOnText(text, { intervalMs: 5000 })).toMatchObject({
      startedAt: null,
      durationSeconds: 55,
    });
  });

  it('leaves a pause as a gap, and takes a longer interval for none', async () => {
    const stamps = [
      ...every(1000, '2026-03-19T10:00', 50),
      ...every(60_000, '2026-03-19T12:00', 20),
    ];
    const { rows } = (await importText(logAt(...stamps))).read(ALL_TIME).recording.toHistory();
    expect(
      rows.flatMap(({ start }, at) => (at > 0 && start !== rows[at - 1]?.end ? at : [])),
    ).toEqual([50]);
  });

  it('counts every reading alike, from the first to the last, however they are spaced', async () => {
    const steps = fc.array(
      fc.oneof(fc.integer({ min: 2, max: 2000 }), fc.integer({ min: 2, max: 5e6 })),
      { minLength: 1, maxLength: 60, size: 'max' },
    );
    await fc.assert(
      fc.asyncProperty(steps, async (stepsMs) => {
        let time = Date.UTC(2026, 5, 1);
        const archive = await importText(
          logAt(...[0, ...stepsMs].map((step) => stampOf((time += step)))),
        );
        const { rows } = archive.read(ALL_TIME).recording.toHistory();
        expect(
          rows.every(({ start, end }, at) => end > start && start >= (rows[at - 1]?.end ?? 0)),
        ).toBe(true);
        const { metrics, durationSeconds } = reportOn(archive, ALL_TIME);
        expect(durationSeconds).toBe(stepsMs.reduce((a, b) => a + b) / 1000);
        expect(metrics['gpu.0.busy']?.mean).toBeCloseTo(stepsMs.length / 2);
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});
