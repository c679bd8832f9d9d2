import * as z from 'zod/mini';
import { reportSchema } from './report';

const figure = z.nullable(z.number());
const interval = z.nullable(z.object({ low: z.number(), high: z.number() }));

/** One figure over a side's runs. Spread and interval need two runs. */
const estimate = z.nullable(
  z.object({ runs: z.number(), mean: z.number(), deviation: figure, interval }),
);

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
  /** Why it does not count, as a clause; null where it does. */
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
  outcome: z.enum(['faster', 'slower', 'within-noise', 'unknown']),
  /** The measure that decides. */
  basis: z.nullable(z.enum(['stepsPerSecond', 'wallSeconds'])),
  /** Above 1 is faster. */
  speedup: z.nullable(z.object({ mean: z.number(), interval })),
  before: side,
  after: side,
  measures: z.record(
    z.enum(MEASURES),
    z.object({
      before: estimate,
      after: estimate,
      /** After over before. */
      ratio: z.nullable(z.object({ mean: z.number(), interval })),
    }),
  ),
  /** Set by `--fail-if-slower`. */
  gate: z.nullable(z.object({ allowedSlowdown: z.number(), regressed: z.boolean() })),
  /** What makes the sides hard to compare, as sentences. */
  notes: z.array(z.string()),
});

export type Comparison = z.infer<typeof comparisonSchema>;
export type Measure = (typeof MEASURES)[number];
