import { stat } from 'node:fs/promises';
import * as z from 'zod/mini';
import { MAX_INTERVAL_MS, MIN_INTERVAL_MS } from '../../shared/frame';
import { DEFAULT_SETTINGS, HISTORY_CAPS, THEMES, type Settings } from '../../shared/settings';
import type { JsonFile } from './json-file';

/** Below this a history would be pruned as fast as it grew. */
const LEAST_HISTORY_BYTES = 2 ** 20;

const FIELDS = {
  theme: z.enum(THEMES),
  intervalMs: z.number().check(z.gte(MIN_INTERVAL_MS), z.lte(MAX_INTERVAL_MS)),
  historyBytes: z.union([z.literal(0), z.int().check(z.gte(LEAST_HISTORY_BYTES))]),
  keepInTray: z.boolean(),
} satisfies { [Name in keyof Settings]: z.ZodMiniType<Settings[Name]> };

export const settingsChangesSchema = z.pipe(
  z.partial(z.object(FIELDS)),
  z.transform((changes) => validAmong(changes)),
);

function validAmong(fields: Record<string, unknown>): Partial<Settings> {
  const valid = Object.entries(FIELDS).filter(([name, it]) => it.safeParse(fields[name]).success);
  return Object.fromEntries(valid.map(([name]) => [name, fields[name]]));
}

/** Each that is there and makes sense, whatever is wrong with the others. */
export function readSettings(file: JsonFile): Partial<Settings> {
  return validAmong(file.read());
}

/** For when the chosen cap is unknown: the default, unless that would prune what is there. */
export async function capThatHolds(path: string): Promise<number> {
  const { size } = await stat(path).catch(() => ({ size: 0 }));
  const caps = HISTORY_CAPS.filter((cap) => cap >= DEFAULT_SETTINGS.historyBytes);
  return caps.find((cap) => size <= cap) ?? size * 2;
}
