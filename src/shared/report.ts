import * as z from 'zod/mini';
import { HEALTH_STATES } from './machine';

const share = z.number().check(z.gte(0), z.lte(1));
const figure = z.nullable(z.number());

const verdictSchema = z.object({
  cause: z.enum([
    'disk-read',
    'memory-pressure',
    'vram-pressure',
    'gpu-bound',
    'cpu-bound',
    'idle',
    'unknown',
  ]),
  confidence: z.enum(['high', 'medium', 'low']),
  /** `ok` is good news, `notice` a loss from 10%, and `serious` one from 20%. */
  severity: z.enum(['none', 'ok', 'notice', 'serious']),
  headline: z.string(),
  lostShare: z.nullable(share),
  speedup: z.nullable(z.object({ low: z.number(), high: z.number() })),
  evidence: z.array(z.object({ text: z.string(), metrics: z.array(z.string()) })),
  advice: z.array(z.object({ text: z.string() })),
});

/** The source of docs/report.schema.json. */
export const reportSchema = z.object({
  format: z.literal(1),
  startedAt: z.nullable(z.string()),
  durationSeconds: z.number(),
  machine: z.object({
    hostname: z.string(),
    system: z.string(),
    cpuModel: z.nullable(z.string()),
    cpuLimited: z.boolean(),
    memoryLimited: z.boolean(),
    gpus: z.array(z.object({ id: z.string(), name: z.string(), driver: z.nullable(z.string()) })),
  }),
  job: z.nullable(z.object({ pid: z.number(), name: z.string(), gpuInferred: z.boolean() })),
  verdict: verdictSchema,
  findings: z.array(z.object({ cause: z.string(), etaSeconds: figure })),
  metrics: z.record(z.string(), z.object({ mean: figure, min: figure, max: figure, p95: figure })),
  collectors: z.record(
    z.string(),
    z.object({ state: z.enum(HEALTH_STATES), reason: z.nullable(z.string()) }),
  ),
  steps: z.nullable(z.object({ count: z.number(), perSecond: z.number() })),
  trace: z.nullable(z.object({ gpuIdleShare: share, loaderShare: share })),
});

export type Report = z.infer<typeof reportSchema>;
export type Verdict = Report['verdict'];
export type Cause = Verdict['cause'];
export type Evidence = Verdict['evidence'][number];
export type MetricSummary = Report['metrics'][string];
