import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { formatDuration } from '../shared/format';
import { DEFAULT_INTERVAL_MS, MAX_INTERVAL_MS, MIN_INTERVAL_MS } from '../shared/frame';
import type { JobChoice } from '../shared/processes';

/** The user asked for something that cannot be done. The message names the cause and the remedy. */
export class UsageError extends Error {}

export interface MonitorFlags {
  root: string;
  intervalMs: number;
  jobChoice: JobChoice;
}

export interface RawMonitorFlags {
  root?: string;
  interval?: string;
  pid?: string;
  noJob?: boolean;
}

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d*\.?\d+)\s*(ms|min|s|m|h|d)\s*/g;

/** "500ms", "1.5s" or "1h30m", in milliseconds. A bare number is seconds. */
export function parseDuration(flag: string, text: string): number {
  const spelled = text
    .trim()
    .toLowerCase()
    .replace(/^[\d.]+$/, '$&s');
  let ms = 0;
  const leftOver = spelled.replace(
    DURATION_PART,
    (_, amount: string, unit: keyof typeof UNIT_MS) => {
      ms += Number(amount) * UNIT_MS[unit];
      return '';
    },
  );
  if (leftOver || !(ms > 0 && ms < Infinity)) {
    throw new UsageError(
      `${flag} ${JSON.stringify(text)} is not a length of time above zero. Write it like 500ms, 30s, 5m or 2h.`,
    );
  }
  return ms;
}

function checkInterval(text: string | undefined): number {
  const intervalMs = text === undefined ? DEFAULT_INTERVAL_MS : parseDuration('--interval', text);
  if (intervalMs >= MIN_INTERVAL_MS && intervalMs <= MAX_INTERVAL_MS) return intervalMs;
  throw new UsageError(
    `--interval ${text} is out of range. Choose from ${formatDuration(MIN_INTERVAL_MS)} to ${formatDuration(MAX_INTERVAL_MS)}.`,
  );
}

function checkRoot(root: string | undefined): string {
  if (root === undefined) return '/';
  if (existsSync(join(root, 'proc'))) return resolve(root);
  throw new UsageError(
    `--root ${JSON.stringify(root)} has no proc folder. Name the folder that holds proc and sys.`,
  );
}

function checkJobChoice({ pid, noJob }: RawMonitorFlags): JobChoice {
  if (pid === undefined) return { mode: noJob ? 'none' : 'auto' };
  if (noJob) throw new UsageError('--pid and --no-job contradict each other. Give one of them.');
  if (/^[1-9]\d{0,9}$/.test(pid)) return { mode: 'pid', pid: Number(pid) };
  throw new UsageError(
    `--pid ${JSON.stringify(pid)} is not a process id. Give a whole number above zero.`,
  );
}

export function checkMonitorFlags(raw: RawMonitorFlags): MonitorFlags {
  return {
    root: checkRoot(raw.root),
    intervalMs: checkInterval(raw.interval),
    jobChoice: checkJobChoice(raw),
  };
}

/** For the app, whose command line also holds Chromium's switches. */
export function parseMonitorFlags(argv: string[]): MonitorFlags {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args: argv,
    strict: false,
    options: { root: text, interval: text, pid: text },
  });
  const given = (name: string): string | undefined =>
    values[name] === true ? '' : (values[name] as string | undefined);
  return checkMonitorFlags({
    root: given('root'),
    interval: given('interval'),
    pid: given('pid'),
    noJob: 'no-job' in values,
  });
}
