import { buildReport } from '../core/report';
import { parseDuration, UsageError } from '../node/flags';
import { readRecordingFile } from '../node/store/reader';
import { formatDuration } from '../shared/format';
import { ALL_TIME, type TimeRange } from '../shared/frame';
import { prepareJsonOutput } from './json-output';
import { renderReport } from './report-text';

export interface ReportFlags {
  from?: string;
  to?: string;
  json?: string;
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

function chooseRange({ from, to }: ReportFlags): (span: TimeRange) => TimeRange {
  const start = from === undefined ? () => -Infinity : parseMoment('--from', from);
  const end = to === undefined ? () => Infinity : parseMoment('--to', to);
  return (span) => {
    const range = { from: start(span.from), to: end(span.from) };
    if (range.from < range.to) return range;
    throw new UsageError(`--from ${from} is not before --to ${to}. Give the earlier time first.`);
  };
}

function describeEmptyRange(span: TimeRange): string {
  const [from, to] = [span.from, span.to].map((time) => new Date(time).toISOString());
  return `Nothing was recorded in that range. The recording lasts ${formatDuration(span.to - span.from)}, from ${from} to ${to}.`;
}

export function report(files: string[], flags: ReportFlags): void {
  const [path = '', ...others] = files;
  if (others.length > 0)
    throw new UsageError(`report reads one file, and got ${files.length}. Run it once for each.`);
  const rangeIn = chooseRange(flags);
  const writeJson = flags.json === undefined ? null : prepareJsonOutput(flags.json);

  const { recording, machine, health, span } = readRecordingFile(path, rangeIn);
  const range = span ? rangeIn(span) : ALL_TIME;
  if (span && recording.rowsIn(range).length === 0) throw new UsageError(describeEmptyRange(span));
  const built = buildReport(recording, range, { machine, health });
  const terminal = flags.json === '-' ? process.stderr : process.stdout;
  terminal.write(renderReport(built, terminal));
  writeJson?.(built);
}
