import type { Basis, ComparedRun } from '../../shared/comparison';
import type { Contents, Run } from '../../shared/contents';
import { ALL_TIME } from '../../shared/frame';
import type { Report } from '../../shared/report';
import type { Archive } from '../archive/archive';
import { endAmong } from '../diagnosis/observation';
import { buildReport } from '../report';
import { failureOf, figuresOf, NO_FIGURES } from './run-figures';
import { ratioOf } from './statistics';
import { findStraggler, stragglersToLeaveOut } from './stragglers';
import { wallSecondsByAge } from './wall-time';

export interface NamedArchive {
  /** The file's name, without its folder. */
  file: string;
  archive: Archive;
}

/** One run of a side, with all that is known of it. */
export interface Trial extends ComparedRun {
  /** Such as "run 2 of before.stall". */
  name: string;
  standing: 'counts' | 'failed' | 'empty' | 'repeated' | 'straggler';
  /** Far slower than the rest of its side, whether it counts or not. */
  isFarSlower?: true;
  source: Run;
  /** Null where it holds no sample. */
  report: Report | null;
  /** The same for a run and for its copy in another file. */
  identity: string;
}

export const SIDES = ['before', 'after'] as const;
export type Sides<Each> = Record<(typeof SIDES)[number], Each>;

export function eachSide<From, To>(
  { before, after }: Sides<From>,
  change: (side: From) => To,
): Sides<To> {
  return { before: change(before), after: change(after) };
}

export const counting = (trials: Trial[]): Trial[] =>
  trials.filter(({ standing }) => standing === 'counts');

function measure(
  archive: Archive,
  { span, wallSeconds, command }: Run,
  times: Contents['times'],
): Pick<Trial, 'figures' | 'report'> {
  if (!span) return { report: null, figures: { ...NO_FIGURES, wallSeconds } };
  const { recording, machine, health } = archive.read(span);
  // A very short job ends before its first sample, and only its end says that there was one.
  const ends = command ? recording.eventsIn(ALL_TIME) : [];
  const end = endAmong(
    ends.filter((event) => event.kind === 'end' && (event.wallSeconds ?? null) === wallSeconds),
  );
  const life = { ...span, from: Math.min(span.from, end?.time ?? Infinity) };
  const report = buildReport(recording, life, { machine, health, times });
  wallSeconds ??= end && wallSecondsByAge(archive, recording, span, end);
  return { report, figures: { wallSeconds, ...figuresOf(recording, span, report) } };
}

function trialsIn({ file, archive }: NamedArchive, fileIndex: number): Trial[] {
  const { runs, times } = archive.contents();
  return runs.map((source, index) => {
    const { report, figures } = measure(archive, source, times);
    const isUnfinished = source.command !== null && source.exit?.code !== 0;
    const failure =
      failureOf(source, report) ??
      (isUnfinished ? 'it has not finished, or its end was not recorded' : null);
    const isEmpty = !report && figures.wallSeconds === null;
    return {
      file,
      fileIndex,
      run: index + 1,
      range: source.span,
      excluded: failure ?? (isEmpty ? 'it holds no sample' : null),
      figures,
      name: runs.length > 1 ? `run ${index + 1} of ${file}` : file,
      standing: failure ? 'failed' : isEmpty ? 'empty' : 'counts',
      source,
      report,
      // A log with no times has no other mark of its own than its figures.
      identity: JSON.stringify(
        source.wallSeconds === null
          ? [source.span, report?.metrics]
          : [source.span, source.wallSeconds],
      ),
    };
  });
}

/** Counting a run twice would make the noise look smaller than it is. */
export function trialsOf(files: NamedArchive[]): Trial[] {
  const seen = new Set<string>();
  return files.flatMap(trialsIn).map((trial) => {
    if (seen.has(trial.identity))
      return { ...trial, standing: 'repeated', excluded: 'it was given more than once' };
    seen.add(trial.identity);
    return trial;
  });
}

export function withStragglersJudged(sides: Sides<Trial[]>, basis: Basis): Sides<Trial[]> {
  const timed = eachSide(sides, (trials) =>
    counting(trials).filter(({ figures }) => figures[basis] !== null),
  );
  // From figures to times, and back.
  const turned = (values: number[]): number[] =>
    basis === 'wallSeconds' ? values : values.map((value) => 1 / value);
  const times = eachSide(timed, (trials) =>
    turned(trials.map(({ figures }) => figures[basis] as number)),
  );
  const places = stragglersToLeaveOut(times.before, times.after, (before, after) =>
    basis === 'wallSeconds' ? ratioOf(before, after) : ratioOf(turned(after), turned(before)),
  );
  const farSlower = SIDES.map((side) => timed[side][findStraggler(times[side])]);
  const leftOut = SIDES.map((side) => timed[side][places[side]]);
  return eachSide(sides, (trials) =>
    trials.map((trial): Trial => {
      if (!farSlower.includes(trial)) return trial;
      const marked = { ...trial, isFarSlower: true as const };
      return leftOut.includes(trial)
        ? { ...marked, standing: 'straggler', excluded: 'it was far slower than the others' }
        : marked;
    }),
  );
}

/** A whole machine's peaks can be set against another's, and never against a job's. */
export function withLikePeaks(sides: Sides<Trial[]>): Sides<Trial[]> {
  if (!counting([...sides.before, ...sides.after]).some(({ report }) => report?.job)) return sides;
  const unknown = { peakMemoryBytes: null, peakGpuMemoryBytes: null };
  return eachSide(sides, (trials) =>
    trials.map((trial) =>
      trial.report?.job ? trial : { ...trial, figures: { ...trial.figures, ...unknown } },
    ),
  );
}
