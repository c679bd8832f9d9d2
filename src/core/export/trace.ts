import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { Archive } from '../archive/archive';
import { judgedRange } from '../archive/judged-range';
import type { Recording } from '../recording/recording';
import { reportOn } from '../report';
import { titleOf } from '../telling/sentences';
import { countersOf, stepsOf, UNKNOWN_COUNT } from './trace-counters';
import { nameOfMoment, tracksOf } from './trace-spans';

/** About 80 MB, and an outline may have twice its rows. chrome://tracing reads a file as one string, and fails from 256 MB. */
const MOST_COUNTS = 1_200_000;
/** A folded row gives a mean and two extremes. */
const COUNTS_A_FOLD = 3;
/** Perfetto draws process and thread ids from one pool, in which 0 is the idle task. */
const STORY = { pid: 1000, firstTid: 1 };

/** A log's single readings count as folded too, since they carry a weight. */
const hidesMovement = ({ folded }: Row): boolean =>
  folded?.min.some((least, column) => least < (folded.max[column] ?? least)) ?? false;

function outlineWithin(archive: Archive, range: TimeRange): Recording {
  const maxRows = MOST_COUNTS / Math.max(1, archive.outline(range, 1).recording.metricIds.length);
  const { recording } = archive.outline(range, maxRows);
  const { rows } = recording.toHistory();
  const isWhole = rows.length <= maxRows && !rows.some(hidesMovement);
  return isWhole ? recording : archive.outline(range, maxRows / COUNTS_A_FOLD).recording;
}

function describe(kind: 'process' | 'thread', name: string, pid: number, tid = pid): object[] {
  return [
    { ph: 'M', name: `${kind}_name`, pid, tid, args: { name } },
    { ph: 'M', name: `${kind}_sort_index`, pid, tid, args: { sort_index: tid } },
  ];
}

const listed = (events: object[]): string =>
  events.map((event) => `,\n${JSON.stringify(event)}`).join('');

/** The Trace Event Format, in pieces. Its times are microseconds from the first sample's start. */
export function* traceChunks(archive: Archive, range: TimeRange): Iterable<string> {
  const report = reportOn(archive, judgedRange(archive.contents(), range));
  const recording = outlineWithin(archive, range);
  const { columns, rows } = recording.toHistory();
  const origin = recording.span?.from ?? 0;
  const at = (time: number): number => Math.max(0, Math.round((time - origin) * 1000));

  const { pid } = STORY;
  const tracks = tracksOf(report, rows).flatMap(({ name: track, spans }, index) => {
    const tid = STORY.firstTid + index;
    return [
      ...describe('thread', track, pid, tid),
      ...spans.map(({ name, from, to, args }) => {
        return {
          ph: 'X',
          cat: 'stallwatch',
          name,
          pid,
          tid,
          ts: at(from),
          dur: at(to) - at(from),
          args,
        };
      }),
    ];
  });
  const moments = recording.eventsIn(range).flatMap((event) => {
    const name = nameOfMoment(event);
    const place = { pid, tid: pid, ts: at(event.time) };
    return name === null ? [] : { ph: 'i', s: 'g', cat: event.kind, name, ...place };
  });
  const otherData = {
    title: titleOf(report),
    startedAt: report.startedAt,
    notes: [
      `A counter is ${UNKNOWN_COUNT} while its figure is unknown.`,
      ...(report.source?.notes ?? []),
    ],
  };
  const story = listed([...describe('process', 'Stallwatch', pid), ...tracks, ...moments]);
  yield `{"traceEvents":[${story.slice(1)}`;

  const pids = new Map<string, number>();
  for (const counter of countersOf(columns, rows)) {
    const { group, name, unit } = counter;
    if (!pids.has(group)) {
      pids.set(group, pid + pids.size + 1);
      yield listed(describe('process', group, pid + pids.size));
    }
    const head = `,\n{"ph":"C","name":${JSON.stringify(name)},"pid":${pids.get(group)},"ts":`;
    yield Array.from(
      stepsOf(counter, rows),
      ([time, value]) => `${head}${at(time)},"args":{"${unit}":${value}}}`,
    ).join('');
  }
  yield `\n],"displayTimeUnit":"ms","otherData":${JSON.stringify(otherData)}}\n`;
}
