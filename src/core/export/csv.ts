import Papa from 'papaparse';
import type { Contents } from '../../shared/contents';
import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { Job } from '../../shared/processes';
import type { Archive } from '../archive/archive';
import { DETAILS_COLUMN, LEADING_COLUMNS, NO_JOB, type Details } from './csv-layout';
import { FigureWriter } from './figure-writer';

/** The library's own pattern misses text of several lines. */
const FORMULA = /^[=+\-@\t\r]/;

const cells = (...texts: (string | number | null)[]): string =>
  Papa.unparse([texts], { escapeFormulae: FORMULA });
const inSeconds = (ms: number): number => Math.round(ms * 1000) / 1e6;

/** As if the recording held no more than `span`. */
function clipped(contents: Contents, span: TimeRange): Contents {
  const runs = contents.runs.flatMap((run) => {
    if (!run.span) return [];
    const [from, to] = [Math.max(run.span.from, span.from), Math.min(run.span.to, span.to)];
    if (from >= to) return [];
    const whole = from === run.span.from && to === run.span.to;
    const exit = to === run.span.to ? run.exit : null;
    return { ...run, span: { from, to }, exit, wallSeconds: whole ? run.wallSeconds : null };
  });
  return { ...contents, span, runs };
}

/** A rival is named once, when it comes, which may be before the range. */
function rivalsBefore(archive: Archive, { from }: TimeRange): RecordedEvent[] {
  if (from === -Infinity) return [];
  const earlier = archive
    .read({ from, to: from + 1 })
    .recording.eventsIn({ from: -Infinity, to: from - 1 });
  const latest = new Map(
    earlier.flatMap((event) => (event.kind === 'rival' ? [[event.resource, event]] : [])),
  );
  return [...latest.values()].sort((a, b) => a.time - b.time);
}

/** Turns rows into lines, in order. It remembers what it has said of the job. */
class Lines {
  private job: { described: Job | null; cells: string } = {
    described: null,
    cells: cells(NO_JOB, null),
  };

  constructor(
    private readonly out: FigureWriter,
    private readonly width: number,
    private readonly times: Contents['times'],
    private readonly origin: number,
    private opening: Details | null,
  ) {}

  write({ start, end, job, mean }: Row, events: RecordedEvent[]): void {
    const { out, times } = this;
    const details: Details = { ...this.opening };
    this.opening = null;
    if (job !== this.job.described) {
      if (job && JSON.stringify(job) !== JSON.stringify(this.job.described)) details.job = job;
      this.job = { described: job, cells: cells(job?.name ?? NO_JOB, job?.pid ?? null) };
    }
    if (events.length > 0) details.events = events;

    const time = times === 'clock' ? new Date(end).toISOString() : '';
    const timing =
      times === 'order' ? ',' : `${inSeconds(end - this.origin)},${inSeconds(end - start)}`;
    out.text(`${time},${timing},${this.job.cells}`);
    out.figures(mean, this.width);
    const json = JSON.stringify(details);
    out.text(`,${json === '{}' ? json : cells(json)}\n`);
  }
}

/** Every sample of the range, as UTF-8 in pieces of bounded size. */
export function* csvChunks(archive: Archive, range: TimeRange): Iterable<Uint8Array> {
  const { recording, machine, health } = archive.outline(range, 1);
  const span = recording.span ?? { from: 0, to: 0 };
  const contents = clipped(archive.contents(), span);
  const out = new FigureWriter();
  let lines: Lines | null = null;
  // One row is held back, since the last takes the events that come after it.
  let held: Row | null = null;
  let events = rivalsBefore(archive, range);
  const begin = (columns: string[]): Lines => {
    out.text(`${cells(...LEADING_COLUMNS, ...columns, DETAILS_COLUMN)}\n`);
    return new Lines(out, columns.length, contents.times, span.from, { contents, machine, health });
  };

  for (const piece of archive.samples(range)) {
    lines ??= begin(piece.columns);
    events = [...events, ...piece.events];
    let told = 0;
    for (const row of piece.rows) {
      if (held) {
        const first = told;
        while ((events[told]?.time ?? Infinity) <= held.end) told++;
        lines.write(held, events.slice(first, told));
      }
      held = row;
    }
    events = events.slice(told);
    yield out.take();
  }
  lines ??= begin([]);
  if (held) lines.write(held, events);
  yield out.take();
}
