import * as z from 'zod/mini';
import type { RecordedEvent } from '../../shared/events';
import { HEALTH_STATES, UNKNOWN_MACHINE, type Health, type Machine } from '../../shared/machine';
import type { Job } from '../../shared/processes';

// Loose, since a later release may add fields without a new format.
const text = z.nullable(z.string());
const names = z.array(z.string());
const job = z.looseObject({
  pid: z.number(),
  startTime: z.number(),
  name: z.string(),
  gpuInferred: z.boolean(),
});
const machine = z.looseObject({
  hostname: z.string(),
  system: z.string(),
  cpuModel: text,
  cores: names,
  cpuLimited: z.boolean(),
  memoryLimited: z.boolean(),
  disks: z.array(z.looseObject({ id: z.string(), model: text, kind: text, mountPoints: names })),
  mounts: z.array(z.looseObject({ id: z.string(), server: z.string(), fileSystem: z.string() })),
  interfaces: names,
  gpus: z.array(z.looseObject({ id: z.string(), name: z.string(), driver: text })),
});
const EVENTS = {
  rival: z.looseObject({
    resource: z.string(),
    rival: z.nullable(z.looseObject({ pid: z.number(), name: z.string() })),
  }),
  'oom-kill': z.looseObject({ job, certain: z.boolean() }),
  end: z.looseObject({ job, exitCode: z.nullable(z.number()), signal: text }),
  mark: z.looseObject({ text: z.string() }),
} satisfies Record<RecordedEvent['kind'], z.ZodMiniType>;

function parse<Value>(schema: z.ZodMiniType<Value>, json: string, what: string): Value {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    throw new Error(`${what} cannot be read`);
  }
}

export function parseJob(json: string): Job {
  return parse(job, json, 'a job');
}

export function parseMachine(json: string | null): Machine {
  if (json === null) return UNKNOWN_MACHINE;
  return { ...UNKNOWN_MACHINE, ...parse(machine, json, 'the hardware') } as Machine;
}

/** Null for a kind that this release does not know. */
export function parseEvent(kind: string, time: number, json: string): RecordedEvent | null {
  if (!Object.hasOwn(EVENTS, kind)) return null;
  const details = parse<object>(EVENTS[kind as keyof typeof EVENTS], json, 'an event');
  return { ...details, kind, time } as RecordedEvent;
}

export function parseHealth(state: string, reason: string | null): Health {
  return { state: HEALTH_STATES.find((known) => known === state) ?? 'failed', reason };
}
