import { mean } from 'simple-statistics';
import type { Basis, Comparison, Measure } from '../../shared/comparison';
import { format } from '../../shared/format';
import type { Report } from '../../shared/report';
import { counting, SIDES, type Sides, type Trial } from './trials';
import { formatChange, judgeChange, MEASURE_LOOKS } from './wording';

type Result = Pick<Comparison, 'basis' | 'measures' | 'outcome'>;
type Note = (sides: Sides<Trial[]>, result: Result) => (string | false | null)[];

const MOST_NAMED = 3;
/** A counter's last steps may go unseen. */
const SAME_STEP_COUNT = 1.05;

const allCounting = ({ before, after }: Sides<Trial[]>): Trial[] => counting([...before, ...after]);
const reportsOf = (trials: Trial[]): Report[] =>
  counting(trials).flatMap(({ report }) => report ?? []);
const has = (measure: Measure) => (trial: Trial) => trial.figures[measure] !== null;

function some(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - MOST_NAMED;
  return distinct.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function named(trials: Trial[]): string {
  return some(
    trials.map(({ name, file }) => {
      const runs = new Set(trials.filter((other) => other.file === file).map(({ run }) => run));
      return runs.size > 1 ? `${runs.size} runs of ${file}` : name;
    }),
  );
}

const paceOf = ({ figures }: Trial, basis: Basis): string =>
  MEASURE_LOOKS[basis].format(figures[basis] as number) +
  (basis === 'stepsPerSecond' ? ' steps per second' : '');

const leftOut: Note = (sides, { basis }) =>
  SIDES.flatMap((side) =>
    [...new Set(sides[side].flatMap(({ excluded }) => excluded ?? []))].map((why) => {
      const trials = sides[side].filter(({ excluded }) => excluded === why);
      const [first] = trials as [Trial];
      if (first.standing === 'repeated')
        return `Counted once, though given again: ${named(trials)} (${side}).`;
      const figure = first.isFarSlower && basis ? `, at ${paceOf(first, basis)}` : '';
      return `Left out ${named(trials)} (${side}): ${trials.length > 1 ? 'in each case ' : ''}${why}${figure}.`;
    }),
  );

const farSlower: Note = (sides, { basis }) =>
  SIDES.map((side) => {
    const trial = counting(sides[side]).find(({ isFarSlower }) => isFarSlower);
    if (!trial || !basis) return null;
    return `Far slower than the rest of its side, and counted: ${trial.name} (${side}), at ${paceOf(trial, basis)}. If a cold cache made it so, record again after a warm-up run.`;
  });

const inexactWallTime: Note = (sides) => {
  const trials = allCounting(sides).filter(
    ({ source }) => source.command !== null && source.wallSeconds === null,
  );
  const estimated = trials.filter(has('wallSeconds'));
  const unknown = trials.filter((trial) => !estimated.includes(trial));
  return [
    estimated.length > 0 &&
      `No wall time is stored in ${named(estimated)}, so it is taken from the job’s age, to within 1%.`,
    unknown.length > 0 &&
      `No wall time is stored in ${named(unknown)}, and the samples do not give it to within 1%. Record again to compare it.`,
  ];
};

const onBothSides: Note = ({ before, after }) => {
  const earlier = new Set(counting(before).map(({ identity }) => identity));
  const shared = counting(after).filter(({ identity }) => earlier.has(identity));
  return [shared.length > 0 && `On both sides, and so compared with itself: ${named(shared)}.`];
};

const unseenEnds: Note = (sides) => {
  const watched = allCounting(sides).filter(({ source }) => source.exit?.code !== 0);
  return [
    watched.length > 0 &&
      `Only stallwatch run sees a job’s wall time, its steps and whether it succeeded. It did not make ${named(watched)}.`,
  ];
};

const missingSteps: Note = (sides, { basis }) => {
  if (basis === 'stepsPerSecond') return [];
  const trials = allCounting(sides).filter(has('wallSeconds'));
  const without = trials.filter((trial) => !has('stepsPerSecond')(trial));
  const untimed = without.filter(({ report }) => report?.steps);
  if (untimed.length > 0)
    return [
      `The steps of ${named(untimed)} came too close together to be timed. If Python holds its output back, use python -u.`,
    ];
  return [
    basis === 'wallSeconds' &&
      without.length > 0 &&
      without.length < trials.length &&
      `Wall time decides, since no steps were seen in ${named(without)}. Check that the job did its work there.`,
  ];
};

const unequalWork: Note = (sides) => {
  const [before, after] = SIDES.map((side) => {
    const counts = reportsOf(sides[side]).flatMap(({ steps }) => steps?.count ?? []);
    return counts.length > 0 ? Math.round(mean(counts)) : NaN;
  }) as [number, number];
  return [
    Math.max(before / after, after / before) > SAME_STEP_COUNT &&
      `A run had ${format(before, 'count')} steps before and ${format(after, 'count')} after. Steps per second is fair only if a step is the same work, and wall time only if a run is.`,
  ];
};

const timeOutsideSteps: Note = (_, { basis, measures, outcome }) => {
  const { ratio } = measures.wallSeconds;
  const disagrees =
    basis === 'stepsPerSecond' &&
    outcome !== 'slower' &&
    judgeChange('wallSeconds', ratio) === 'worse';
  return [
    disagrees &&
      `By wall time it is ${formatChange('wallSeconds', ratio)}. Steps per second leaves out start-up, evaluation and the time after the last step.`,
  ];
};

const suspended: Note = (sides) => {
  const trials = allCounting(sides).filter(
    ({ report }) => report?.metrics['job.time.stopped']?.max,
  );
  return [
    trials.length > 0 &&
      `The job was suspended for a time in ${named(trials)}, and that time counts.`,
  ];
};

const machines: Note = ({ before, after }) => {
  const all = reportsOf([...before, ...after]).map(({ machine }) => machine);
  const traits = [
    all.map(({ hostname }) => hostname),
    all.map(({ cpuModel }) => cpuModel ?? ''),
    all.map(({ gpus }) => some(gpus.map(({ name }) => name))),
  ];
  const differing = traits
    .map((values) => values.filter(Boolean))
    .find((values) => new Set(values).size > 1);
  return [
    !!differing &&
      `The runs come from different machines (${some(differing)}), which alone may explain a change.`,
  ];
};

const wholeMachine: Note = (sides) => {
  const trials = allCounting(sides).filter(({ report }) => report && !report.job);
  const peaks = allCounting(sides).some(({ report }) => report?.job)
    ? 'left out'
    : 'the whole machine’s';
  return [trials.length > 0 && `With no job in ${named(trials)}, the peaks there are ${peaks}.`];
};

/** Commands are not quoted, as a comparison is made to be passed around. */
const commands: Note = (sides) => {
  const distinct = (trials: Trial[]): number =>
    new Set(counting(trials).flatMap(({ source }) => source.command?.join('\0') ?? [])).size;
  const mixed = SIDES.filter((side) => distinct(sides[side]) > 1);
  if (mixed.length > 0)
    return mixed.map(
      (side) =>
        `The ${side} side mixes runs of different commands, whose differences count as noise.`,
    );
  return [distinct(allCounting(sides)) > 1 && 'The two sides ran different commands.'];
};

const NOTES = [
  leftOut,
  farSlower,
  inexactWallTime,
  onBothSides,
  unseenEnds,
  missingSteps,
  unequalWork,
  timeOutsideSteps,
  suspended,
  machines,
  wholeMachine,
  commands,
];

export function notesOn(sides: Sides<Trial[]>, result: Result): string[] {
  return NOTES.flatMap((note) => note(sides, result)).filter((note) => typeof note === 'string');
}
