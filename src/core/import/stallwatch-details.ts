import * as z from 'zod/mini';
import type { RecordedEvent } from '../../shared/events';
import { UNKNOWN_MACHINE, type Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { Details } from '../export/csv-layout';
import { EVENT_KINDS, parseEvent, parseHealth, parseJob, parseMachine } from '../store/stored-json';
import { UNNAMED_GPU } from './imported';

const text = z.nullable(z.string());
const figure = z.nullable(z.number());
const time = z.number().check(z.gte(0), z.lte(1e14));
const span = z.nullable(z.object({ from: time, to: time }));
const schema = z.partial(
  z.object({
    contents: z.object({
      title: text,
      hostname: z.string(),
      span,
      runs: z.array(
        z.object({
          span,
          command: z.nullable(z.array(z.string())),
          jobName: text,
          exit: z.nullable(z.object({ code: figure, signal: text })),
          wallSeconds: figure,
          interruptedBy: z.optional(z.string()),
          closed: z.boolean(),
        }),
      ),
      times: z.enum(['clock', 'elapsed', 'order']),
      notes: z.array(z.string()),
      readingMs: z.optional(z.number().check(z.positive())),
      log: z.nullish(z.object({ format: z.string(), rows: z.number(), passedOver: z.number() })),
    }),
    machine: z.looseObject({}),
    health: z.record(z.string(), z.object({ state: z.string(), reason: text })),
    job: z.looseObject({}),
    events: z.array(z.looseObject({ kind: z.string(), time })),
  }),
);

/** The last cell of a row of our own CSV; null where it is damaged. */
export function parseDetails(json: string): Details | null {
  try {
    const { contents, machine, health, job, events } = schema.parse(JSON.parse(json));
    return {
      contents,
      machine: machine && parseMachine(JSON.stringify(machine)),
      health:
        health &&
        Object.fromEntries(
          Object.entries(health).map(([id, { state, reason }]) => [id, parseHealth(state, reason)]),
        ),
      job: job && parseJob(JSON.stringify(job)),
      events: events?.flatMap((event): RecordedEvent[] => {
        const kind = EVENT_KINDS.find((known) => known === event.kind);
        return kind ? [parseEvent(kind, event.time, JSON.stringify(event))] : [];
      }),
    };
  } catch {
    return null;
  }
}

/** The hardware that a file's metrics speak of, where its details were deleted. */
export function machineBehind(columns: MetricId[]): Machine {
  const instances = (family: string): string[] => [
    ...new Set(
      columns.flatMap((id) =>
        id.startsWith(`${family}.`) ? id.slice(family.length + 1, id.lastIndexOf('.')) || [] : [],
      ),
    ),
  ];
  return {
    ...UNKNOWN_MACHINE,
    cores: instances('cpu'),
    disks: instances('disk').map((id) => ({ id, model: null, kind: null, mountPoints: [] })),
    mounts: instances('mount').map((id) => ({ id, server: '', fileSystem: '' })),
    interfaces: instances('net'),
    gpus: instances('gpu').map((id) => ({ id, name: UNNAMED_GPU, driver: null })),
  };
}
