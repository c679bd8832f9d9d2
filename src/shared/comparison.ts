import * as z from 'zod/mini';
import { reportSchema } from './report';

const figure = z.nullable(z.number());
const interval = z.nullable(z.object({ low: z.number(), high: z.number() }));

/** One figure over a side's runs. Spread and interval need two runs. */
const estimate = z.object({ runs: z.number(), mean: z.number(), deviation: figure, interval });

/** Of two means. Its interval needs two runs on each side. */
const ratio = z.object({ mean: z.number(), interval });

export const MEASURES = [
  'wallSeconds',
  'stepsPerSecond',
  'stepDeviationSeconds',
  'peakMemoryBytes',
  'peakGpuMemoryBytes',
] as const;

const comparedRun = z.object({
  /** The file's name, without its folder. */
  file: z.string(),
  /** Its place among the side's files, from 0. */
  fileIndex: z.number(),
  /** Its place in the file, from 1. */
  run: z.number(),
  /** In epoch milliseconds. */
  range: z.nullable(z.object({ from: z.number(), to: z.number() })),
  /** Why it does not count, as a clause such as "it failed with exit code 1"; null where it does. */
  excluded: z.nullable(z.string()),
  figures: z.record(z.enum(MEASURES), figure),
});

const side = z.object({
  runs: z.array(comparedRun),
  /** The commonest among the runs that count. */
  verdict: z.nullable(reportSchema.shape.verdict),
  /** Their mean, by `job.time.*` id. */
  timeShares: reportSchema.shape.timeShares,
});

/** The source of docs/comparison.schema.json. Every interval is one of 95% confidence. */
export const comparisonSchema = z.object({
  format: z.literal(1),
  /** Such as "3.1× faster, mean of 5 runs". */
  headline: z.string(),
  /** `unknown` where there is no basis, or too few runs to tell a change from noise. */
  outcome: z.enum(['faster', 'slower', 'within-noise', 'unknown']),
  /** The measure that decides. */
  basis: z.nullable(z.enum(['stepsPerSecond', 'wallSeconds'])),
  /** Above 1 is faster. */
  speedup: z.nullable(ratio),
  before: side,
  after: side,
  measures: z.record(
    z.enum(MEASURES),
    z.object({
      before: z.nullable(estimate),
      after: z.nullable(estimate),
      /** After over before. */
      ratio: z.nullable(ratio),
    }),
  ),
  /** Set by `--fail-if-slower`. */
  gate: z.nullable(
    z.object({
      /** 0.05 allows a step, or a run, to take 5% longer. */
      allowedSlowdown: z.number(),
      /** Null where the runs cannot be judged. */
      regressed: z.nullable(z.boolean()),
      reason: z.string(),
    }),
  ),
  /** What makes the sides hard to compare, as sentences. */
  notes: z.array(z.string()),
});

export type Comparison = z.infer<typeof comparisonSchema>;
export type Measure = (typeof MEASURES)[number];
export type Basis = NonNullable<Comparison['basis']>;
export type Estimate = z.infer<typeof estimate>;
export type Ratio = z.infer<typeof ratio>;
export type ComparedRun = z.infer<typeof comparedRun>;
export type Figures = ComparedRun['figures'];
export type Side = z.infer<typeof side>;
