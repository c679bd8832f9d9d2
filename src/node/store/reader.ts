import type { Archive, Excerpt } from '../../core/archive/archive';
import { Recording } from '../../core/recording/recording';
import { withoutUnknownColumns } from '../../core/store/past-machine';
import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { History, Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import { readContents } from './contents';
import { endsAfter, endsBefore, eventsIn, rivalsBefore } from './event-reader';
import { stampOf, withRecordingFile } from './open';
import { listAt, readProcessLists, type ProcessLists } from './process-reader';
import { readMetrics, RowReader, type StoredMetric } from './row-reader';
import { readRuns, runAt, spanOf, type StoredRun } from './runs';
import { isRolling } from './schema';
import { healthAt, latestMachine, machineDuring } from './state-reader';
import type { Statements } from './statements';

/** Of each kind, in one reading. */
const MOST_EVENTS = 2000;
/** The rules look this far past a range for how its job ended. */
const AFTERMATH_MS = 60_000;
const BLOCKS_PER_PIECE = 8;

function excerpt(
  sql: Statements,
  range: TimeRange,
  metrics: readonly StoredMetric[],
  choose: (reader: RowReader, runs: StoredRun[]) => { rows: Row[]; events: RecordedEvent[] },
): Excerpt {
  const runs = readRuns(sql);
  const history = {
    columns: metrics.map(({ name }) => name),
    ...choose(new RowReader(sql, runs, metrics), runs),
  };
  const run = runAt(runs, range.to);
  return {
    recording: new Recording(history),
    machine: isRolling(sql) ? machineDuring(sql, run, range) : latestMachine(sql, run),
    health: healthAt(sql, run, range.to),
  };
}

function read(sql: Statements, range: TimeRange): Excerpt {
  const whole = excerpt(sql, range, readMetrics(sql), (reader, runs) => {
    const rows = reader.forDiagnosis(range);
    const from = Math.min(range.from, rows[0]?.start ?? Infinity);
    const events = [
      ...rivalsBefore(sql, runAt(runs, from + 1), from),
      ...endsBefore(sql, runs, { from, to: range.to }),
      ...eventsIn(sql, runs, { from, to: range.to + AFTERMATH_MS }, MOST_EVENTS),
    ];
    return { rows, events: events.sort((a, b) => a.time - b.time) };
  });
  if (!isRolling(sql)) return whole;
  // The history lists the metrics of every device that the machine ever had.
  return { ...whole, recording: new Recording(withoutUnknownColumns(whole.recording.toHistory())) };
}

function outline(
  sql: Statements,
  range: TimeRange,
  maxRows: number,
  only?: readonly MetricId[],
): Excerpt {
  const wanted = only && new Set(only);
  const metrics = readMetrics(sql).filter(({ name }) => wanted?.has(name) ?? true);
  return excerpt(sql, range, metrics, (reader, runs) => ({
    rows: reader.forChart(range, maxRows),
    events: [
      ...endsBefore(sql, runs, range),
      ...eventsIn(sql, runs, range, MOST_EVENTS),
      ...endsAfter(sql, runs, range),
    ],
  }));
}

/** Each piece is a transaction of its own, so the writer gets its turn however slow the caller is. */
function* samples(path: string, range: TimeRange): Generator<History> {
  const [runs, metrics] = withRecordingFile(
    path,
    (sql) => [readRuns(sql), readMetrics(sql)] as const,
  );
  const columns = metrics.map(({ name }) => name);
  const lastEnd = Math.min(range.to, spanOf(runs)?.to ?? -Infinity);
  let [rowsFrom, eventsFrom] = [range.from, range.from];
  for (let isLast = false; !isLast;) {
    const { rows, events } = withRecordingFile(path, (sql) => {
      const rest = { from: rowsFrom, to: range.to };
      const rows = new RowReader(sql, runs, metrics).firstSamples(rest, BLOCKS_PER_PIECE);
      rowsFrom = rows.at(-1)?.end ?? Infinity;
      isLast = rowsFrom >= lastEnd;
      const events = [
        ...(eventsFrom === range.from ? endsBefore(sql, runs, range) : []),
        ...eventsIn(sql, runs, { from: eventsFrom, to: isLast ? range.to : rowsFrom }),
        ...(isLast ? endsAfter(sql, runs, range) : []),
      ];
      eventsFrom = rowsFrom + 1;
      return { rows, events };
    });
    if (rows.length + events.length > 0) yield { columns, rows, events };
  }
}

/**
 * A `.stall` file, with all its runs on one time axis. Nothing is held open between calls, so each
 * sees the file as it is by then. Each throws a `UsageError` that says what is wrong.
 */
export function openRecordingFile(path: string): Archive {
  withRecordingFile(path, readRuns);
  let known: (ProcessLists & { stamp: string }) | undefined;
  return {
    contents: () => withRecordingFile(path, readContents),
    read: (range) => withRecordingFile(path, (sql) => read(sql, range)),
    outline: (range, maxRows, metrics) =>
      withRecordingFile(path, (sql) => outline(sql, range, maxRows, metrics)),
    samples: (range) => samples(path, range),
    processesAt(time) {
      const stamp = stampOf(path);
      if (known?.stamp !== stamp || time < known.from || time >= known.to)
        known = { stamp, ...withRecordingFile(path, (sql) => readProcessLists(sql, time)) };
      return listAt(known, time);
    },
  };
}
