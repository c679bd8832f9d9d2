import type { Archive } from '../core/archive/archive';
import { judgedRange } from '../core/archive/judged-range';
import { parseDuration, UsageError } from '../node/flags';
import { openArchive } from '../node/open-archive';
import type { Contents } from '../shared/contents';
import { formatDuration } from '../shared/format';
import { ALL_TIME, type TimeRange } from '../shared/frame';

/** The flags that say which part of a file to read, and how. */
export interface InputFlags {
  from?: string;
  to?: string;
  run?: string;
  columns?: string;
  interval?: string;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;
const ZERO = /^0+(\.0*)?(ms|s|min|m|h|d)?$/;

/** A time as the user wrote it, waiting for the recording's start. */
type Moment = (startMs: number) => number;

function parseMoment(flag: string, text: string): Moment {
  const refusal = new UsageError(
    `${flag} ${JSON.stringify(text)} is not a time. Write an offset from the start, like 90s or 2h30m, or a time like 2027-01-31T03:00.`,
  );
  const [, date, time = '00:00', zone = ''] = ISO_TIME.exec(text) ?? [];
  if (date) {
    // Date.parse would take February 30 for a day in March.
    const exists = new Date(date).toJSON()?.startsWith(date);
    const epochMs = Date.parse(`${date}T${time}${zone}`);
    if (!exists || Number.isNaN(epochMs)) throw refusal;
    return () => epochMs;
  }
  try {
    const offsetMs = ZERO.test(text) ? 0 : parseDuration(flag, text);
    return (startMs) => startMs + offsetMs;
  } catch {
    throw refusal;
  }
}

function chooseRange({ from, to }: InputFlags): (span: TimeRange) => TimeRange {
  const start = from === undefined ? () => -Infinity : parseMoment('--from', from);
  const end = to === undefined ? () => Infinity : parseMoment('--to', to);
  return (span) => {
    const range = { from: start(span.from), to: end(span.from) };
    if (range.from < range.to) return range;
    throw new UsageError(`--from ${from} is not before --to ${to}. Give the earlier time first.`);
  };
}

function describeEmptyRange(span: TimeRange, subject: string, times: Contents['times']): string {
  const [from, to] = [span.from, span.to].map((time) => new Date(time).toISOString());
  const when = times === 'clock' ? `, from ${from} to ${to}` : '. Give offsets from its start';
  return `Nothing was recorded in that range. ${subject} lasts ${formatDuration(span.to - span.from)}${when}.`;
}

function spanOfRun({ runs }: Contents, text: string): TimeRange {
  const run = /^\d+$/.test(text) ? runs[Number(text) - 1] : undefined;
  if (run?.span) return run.span;
  const choice =
    runs.length > 1 ? `Choose from 1 to ${runs.length}.` : 'It holds one: leave --run out.';
  throw new UsageError(
    run
      ? `Run ${text} ended before its first sample. Choose another.`
      : `--run ${JSON.stringify(text)} is no run of this file. ${choice}`,
  );
}

/** Opens a recording or a log. `byDefault` is what to take of several runs where no flag says. */
export async function openInput(
  path: string,
  flags: InputFlags,
  byDefault: 'all' | 'last run' = 'all',
): Promise<{ archive: Archive; range: TimeRange }> {
  const { from, to, run, columns, interval } = flags;
  const rangeIn = chooseRange(flags);
  const intervalMs = interval === undefined ? undefined : parseDuration('--interval', interval);
  const archive = await openArchive(path, { columns, intervalMs });
  const contents = archive.contents();
  const { span, times } = contents;
  const ofRun = run === undefined ? null : spanOfRun(contents, run);

  const taken = (range: TimeRange) => ({
    archive,
    range: byDefault === 'last run' ? judgedRange(contents, range) : range,
  });

  if (!span || (from ?? to) === undefined) return taken(ofRun ?? ALL_TIME);
  if (times === 'order')
    throw new UsageError(
      'This log has no times, so --from and --to mean nothing in it. Give the time between its samples, like --interval 1s.',
    );
  const asked = rangeIn(ofRun ?? span);
  const bounds = ofRun ?? ALL_TIME;
  const range = { from: Math.max(asked.from, bounds.from), to: Math.min(asked.to, bounds.to) };
  if (range.from >= range.to || !archive.outline(range, 64).recording.span)
    throw new UsageError(
      describeEmptyRange(ofRun ?? span, ofRun ? `Run ${run}` : 'The recording', times),
    );
  return taken(range);
}
