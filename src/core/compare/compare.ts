import { mean, modeFast } from 'simple-statistics';
import {
  MEASURES,
  type Basis,
  type Comparison,
  type Measure,
  type Ratio,
  type Side,
} from '../../shared/comparison';
import { counted } from '../diagnosis/wording';
import { gateOf } from './gate';
import { notesOn } from './notes';
import { estimateOf, ratioOf } from './statistics';
import {
  counting,
  eachSide,
  SIDES,
  trialsOf,
  withLikePeaks,
  withStragglersJudged,
  type NamedArchive,
  type Sides,
  type Trial,
} from './trials';
import { capitalised, formatChange, judgeChange } from './wording';

type Measures = Comparison['measures'];

const OUTCOMES = {
  better: 'faster',
  worse: 'slower',
  'within-noise': 'within-noise',
  unknown: 'unknown',
} as const;

const valuesOf = (trials: Trial[], measure: Measure): number[] =>
  counting(trials).flatMap(({ figures }) => figures[measure] ?? []);

/** Steps, or else wall time. Each job that `run` started must have it: leaving one out could hide a slow one. */
function basisOf(sides: Sides<Trial[]>): Basis | null {
  const onBoth = (measure: Measure): boolean =>
    SIDES.every((side) => valuesOf(sides[side], measure).length > 0);
  const started = counting([...sides.before, ...sides.after]).filter(
    ({ source }) => source.command !== null,
  );
  const suits = (basis: Basis): boolean =>
    onBoth(basis) && started.every(({ figures }) => figures[basis] !== null);
  return (['stepsPerSecond', 'wallSeconds'] as const).find(suits) ?? null;
}

function compareMeasure(sides: Sides<Trial[]>, measure: Measure): Measures[Measure] {
  const [before, after] = [valuesOf(sides.before, measure), valuesOf(sides.after, measure)];
  return {
    before: before.length > 0 ? estimateOf(before) : null,
    after: after.length > 0 ? estimateOf(after) : null,
    ratio: ratioOf(before, after),
  };
}

function speedupOf(basis: Basis, ratio: Ratio | null): Ratio | null {
  if (!ratio || basis === 'stepsPerSecond') return ratio;
  const { mean, interval } = ratio;
  return {
    mean: 1 / mean,
    interval: interval && { low: 1 / interval.high, high: 1 / interval.low },
  };
}

function sideOf(trials: Trial[]): Side {
  const reports = counting(trials).flatMap(({ report }) => report ?? []);
  const verdicts = reports.map(({ verdict }) => verdict);
  const cause = verdicts.length > 0 && modeFast(verdicts.map((verdict) => verdict.cause));
  const shares = reports
    .map(({ timeShares }) => timeShares)
    .filter((each) => Object.keys(each).length > 0);
  const uses = new Set(shares.flatMap((each) => Object.keys(each)));
  return {
    runs: trials.map(({ file, fileIndex, run, range, excluded, figures }) => ({
      file,
      fileIndex,
      run,
      range,
      excluded,
      figures,
    })),
    verdict: verdicts.findLast((verdict) => verdict.cause === cause) ?? null,
    timeShares: Object.fromEntries(
      [...uses].map((id) => [id, mean(shares.map((each) => each[id] ?? 0))]),
    ),
  };
}

function headlineOf(sides: Sides<Trial[]>, basis: Basis | null, measures: Measures): string {
  const barren = SIDES.find((side) => counting(sides[side]).length === 0);
  if (barren) return `Cannot compare: no run of the ${barren} side counts`;
  if (!basis) return 'Cannot compare speed: the sides share neither steps nor wall time';

  const { before, after, ratio } = measures[basis];
  const [runsBefore, runsAfter] = [before?.runs ?? 0, after?.runs ?? 0];
  const change =
    judgeChange(basis, ratio) === 'within-noise'
      ? 'No change beyond the noise'
      : capitalised(formatChange(basis, ratio));
  const runs =
    runsBefore === runsAfter ? counted(runsAfter, 'run') : `${runsBefore} and ${runsAfter} runs`;
  const ground = ratio?.interval
    ? `mean of ${runs}`
    : `from ${runs}${runsBefore === runsAfter ? ' a side' : ''}: too few to rule out noise`;
  const failed = [...sides.before, ...sides.after].filter(({ standing }) => standing === 'failed');
  return `${change}, ${ground}${failed.length > 0 ? ` (${counted(failed.length, 'failed run')} left out)` : ''}`;
}

/** `allowedSlowdown` asks for a gate: 0.05 allows 5% more time. */
export function compareArchives(
  files: Sides<NamedArchive[]>,
  allowedSlowdown?: number,
): Comparison {
  const all = withLikePeaks(eachSide(files, trialsOf));
  const basis = basisOf(all);
  const sides = basis ? withStragglersJudged(all, basis) : all;
  const measures = Object.fromEntries(
    MEASURES.map((measure) => [measure, compareMeasure(sides, measure)]),
  ) as Measures;
  const result = {
    outcome: basis ? OUTCOMES[judgeChange(basis, measures[basis].ratio)] : 'unknown',
    basis,
    speedup: basis && speedupOf(basis, measures[basis].ratio),
    measures,
  };
  return {
    format: 1,
    headline: headlineOf(sides, basis, measures),
    ...result,
    ...eachSide(sides, sideOf),
    gate: allowedSlowdown === undefined ? null : gateOf(result, sides, allowedSlowdown),
    notes: notesOn(sides, result),
  };
}
