import { median, sum } from 'simple-statistics';
import { relativeError, type Score } from './score';

export interface Target {
  what: string;
  result: string;
  target: string;
  /** Null where there is no target, or nothing to measure. */
  met: boolean | null;
}

export const RIGHT_SHARE = 0.95;

export function wrongRuns(scores: Score[], judge: keyof Score['answers'] = 'stallwatch'): Score[] {
  return scores.filter(({ answers, scenario }) => answers[judge] !== scenario.expected);
}

export function percent(share: number): string {
  return Number.isFinite(share) ? `${Math.round(100 * share)}%` : 'none';
}

const middle = (values: number[]) => (values.length > 0 ? median(values) : NaN);

const outOf = (count: number, total: number) => `${count} of ${total} (${percent(count / total)})`;
const isPlanted = ({ scenario }: Score) => scenario.role === 'planted';

function accuracy(scores: Score[]): Target[] {
  const planted = scores.filter(isPlanted);
  const right = (runs: Score[], judge: keyof Score['answers']) =>
    outOf(runs.length - wrongRuns(runs, judge).length, runs.length);
  const both = (judge: keyof Score['answers']) =>
    `${right(scores, judge)}; planted ${right(planted, judge)}`;
  const errors = wrongRuns(scores).length;
  const baselineErrors = Math.min(
    wrongRuns(scores, 'fullest').length,
    wrongRuns(scores, 'sageMaker').length,
  );
  const pairs = scores.filter(({ scenario }) => scenario.second);
  const found = pairs.filter(({ scenario, final }) =>
    final.findings.some(({ cause }) => cause === scenario.second),
  );
  return [
    {
      what: 'Right cause first',
      result: both('stallwatch'),
      target: `≥ ${percent(RIGHT_SHARE)}`,
      met: [scores, planted].every(
        (runs) => wrongRuns(runs).length <= (1 - RIGHT_SHARE) * runs.length,
      ),
    },
    { what: '  the fullest resource', result: both('fullest'), target: '', met: null },
    { what: '  SageMaker thresholds', result: both('sageMaker'), target: '', met: null },
    {
      what: 'Errors against the better baseline',
      result: `${errors} against ${baselineErrors}`,
      target: '≤ a third',
      met: 3 * errors <= baselineErrors,
    },
    ...when(pairs, {
      what: 'Second cause among the findings',
      result: outOf(found.length, pairs.length),
      target: 'all',
      met: found.length === pairs.length,
    }),
  ];
}

function warnings(scores: Score[]): Target[] {
  const healthy = scores.filter((score) => !isPlanted(score));
  return (['final', 'live'] as const).flatMap((kind) => {
    const warned = healthy.filter(({ falseWarnings }) => falseWarnings[kind].length > 0).length;
    const what = `Healthy jobs warned, ${kind === 'live' ? 'live' : 'in the report'}`;
    return when(healthy, {
      what,
      result: outOf(warned, healthy.length),
      target: 'none',
      met: warned === 0,
    });
  });
}

function timing(scores: Score[]): Target[] {
  const delays = scores.flatMap(({ secondsToVerdict }) => secondsToVerdict ?? []);
  const flickers = sum(scores.map((score) => score.flickers));
  return [
    ...when(delays, {
      what: 'Stall begins to verdict shown',
      result: `median ${seconds(middle(delays))}, worst ${seconds(Math.max(...delays))}, of ${delays.length}`,
      target: '≤ 10 s',
      met: Math.max(...delays) <= 10,
    }),
    {
      what: 'Flickers of the live verdict',
      result: `${flickers}`,
      target: 'none',
      met: flickers === 0,
    },
  ];
}

export function seconds(value: number): string {
  return Number.isFinite(value) ? `${value.toFixed(1)} s` : 'never';
}

function estimates(scores: Score[]): Target[] {
  const speedups = scores.flatMap(({ speedup }) => speedup ?? []);
  const given = speedups.flatMap(({ measured, estimated }) =>
    estimated ? { measured, ...estimated } : [],
  );
  const error = middle(
    given.map(({ low, high, measured }) => relativeError(Math.sqrt(low * high), measured)),
  );
  const inside = given.map(({ low, high, measured }) =>
    Number(low <= measured && measured <= high && high <= 2 * low),
  );
  return when(
    speedups,
    { what: 'Speed-up, median error', result: percent(error), target: '≤ 15%', met: error <= 0.15 },
    {
      what: 'Speed-up inside a range of at most 2×',
      result: outOf(sum(inside), inside.length),
      target: '≥ 80%',
      met: sum(inside) / inside.length >= 0.8,
    },
    {
      what: 'Speed-up not estimated',
      result: outOf(speedups.length - given.length, speedups.length),
      target: '',
      met: null,
    },
  );
}

function forecasts(scores: Score[]): Target[] {
  const etas = scores.flatMap(({ etaError }) => etaError ?? []);
  const periods = scores.flatMap(({ periodError }) => periodError ?? []);
  return [
    ...(['first', 'halfway'] as const).flatMap((moment) =>
      when(etas, {
        what: `Time to exhaustion, error ${moment === 'first' ? 'at first' : 'halfway'}`,
        result: etas.map((eta) => percent(eta[moment])).join(', '),
        target: '≤ 20%',
        met: etas.every((eta) => eta[moment] <= 0.2),
      }),
    ),
    ...when(periods, {
      what: 'Period of gaps, error',
      result: periods.map(percent).join(', '),
      target: '',
      met: null,
    }),
  ];
}

function when(cases: unknown[], ...targets: Target[]): Target[] {
  return cases.length > 0 ? targets : [];
}

export function targetsOf(scores: Score[]): Target[] {
  return [accuracy, warnings, timing, estimates, forecasts].flatMap((measure) => measure(scores));
}
