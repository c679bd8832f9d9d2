import { describe, expect, it } from 'vitest';
import {
  dmon,
  glimpses,
  queryCsv,
  reportOnText,
  TOTAL_MIB,
  type Glimpse,
} from '../../../../test/support/gpu-logs';

type Vary = (round: number, gpu: number) => Partial<Glimpse>;
const reportOf = (vary: Vary, gpus = 1, rounds = 300) =>
  reportOnText(queryCsv(glimpses(rounds, { gpus }, vary)));
const FULL = TOTAL_MIB - 200;

describe('a log of GPUs alone', () => {
  it.each<[string, string, Vary, number?]>([
    ['a busy GPU', 'gpu-bound', () => ({})],
    [
      'one that was logged long before and after its job',
      'gpu-bound',
      (round) => (round < 100 || round > 200 ? { busy: round === 20 ? 60 : 0 } : {}),
    ],
    [
      'one that stood empty between two jobs',
      'gpu-bound',
      (round) => (round > 100 && round < 200 ? { busy: 0, usedMiB: 1 } : {}),
    ],
    [
      'one that stalled while it was held',
      'gpu-underfed',
      (round) => (round > 100 && round < 200 ? { busy: 0 } : {}),
    ],
    ['a busy one beside one unused', 'gpu-bound', (_, gpu) => (gpu ? { busy: 0 } : {}), 2],
    ['a starved one', 'gpu-underfed', () => ({ busy: 30 })],
    ['one that works in bursts', 'gpu-underfed', (round) => ({ busy: round % 4 ? 0 : 100 })],
    ['an idle one', 'idle', () => ({ busy: 0 })],
    ['one behind three others', 'gpu-imbalance', (_, gpu) => (gpu === 2 ? { busy: 55 } : {}), 4],
    [
      'one whose clock falls as it gets hot',
      'gpu-throttled',
      (round) => (round > 50 ? { celsius: 88, megahertz: 1200 } : {}),
    ],
    ['a hot one that holds its clock', 'gpu-bound', () => ({ celsius: 88 })],
    [
      'full VRAM that is freed and taken again',
      'vram-pressure',
      (round) => ({ busy: 40, usedMiB: round % 9 ? FULL : FULL - 3000 }),
    ],
    ['full VRAM that is only cached', 'gpu-underfed', () => ({ busy: 40, usedMiB: FULL })],
  ])('of %s is %s', async (_, cause, vary, gpus) => {
    const { verdict } = await reportOf(vary, gpus);
    expect(verdict.cause).toBe(cause);
    expect(verdict.confidence).not.toBe('high');
    expect(JSON.stringify(verdict)).not.toMatch(
      /training thread|Pick a job|num_workers|NaN|undefined/,
    );
  });

  it('believes the driver’s reasons', async () => {
    const row = '95 %, 1200 MHz, 2100 MHz, Active\n';
    const heading =
      'utilization.gpu, clocks.sm, clocks.max.sm, clocks_event_reasons.sw_thermal_slowdown\n';
    expect((await reportOnText(heading + row.repeat(30))).verdict.cause).toBe('gpu-throttled');
  });

  it('times recurring gaps, unless it has no times', async () => {
    const rows = glimpses(300, {}, (round) => (round % 30 >= 20 ? { busy: 0 } : { busy: 100 }));
    const [timed, untimed] = await Promise.all([
      reportOnText(dmon(rows)),
      reportOnText(dmon(rows, false)),
    ]);
    expect(timed.verdict.recurrence).toMatchObject({ periodSeconds: 30, gapSeconds: 10 });
    expect(untimed.verdict).toMatchObject({ cause: 'gpu-underfed', recurrence: null });
  });

  it('warns of VRAM that will run out', async () => {
    const { findings } = await reportOf((round) => ({ usedMiB: 10_000 + round * 20 }));
    expect(findings.map(({ cause }) => cause)).toEqual(['vram-exhaustion']);
  });

  it('is unsure of a few rows, and says what it cannot see', async () => {
    const { verdict, collectors } = await reportOf(() => ({}), 1, 5);
    expect(verdict.confidence).toBe('low');
    expect(collectors.cpu?.reason).toContain('stallwatch run');
  });

  it('gives no verdict without utilisation', async () => {
    expect((await reportOnText('utilization.gpu, power.draw\n[N/A], 400 W\n')).verdict.cause).toBe(
      'unknown',
    );
  });
});
