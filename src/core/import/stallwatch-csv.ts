import type { Contents } from '../../shared/contents';
import type { RecordedEvent } from '../../shared/events';
import { DEFAULT_INTERVAL_MS } from '../../shared/frame';
import { METRICS, type MetricId } from '../../shared/metrics';
import type { Job } from '../../shared/processes';
import type { Held } from '../archive/memory-archive';
import { DETAILS_COLUMN, LEADING_COLUMNS, type Details } from '../export/csv-layout';
import { isDeclared } from '../store/precision';
import { Column } from './column';
import { checkSize, columnTable } from './column-table';
import { ImportError, type Importer } from './imported';
import { machineBehind, parseDetails } from './stallwatch-details';
import { csvSplitter, delimiterOf, isBlank } from './text/csv';
import { linesOf, withWholeCells } from './text/lines';
import { bare, isMissing, numberIn } from './text/numbers';
import { PassedOver } from './text/passed-over';

const LINES_BEFORE_HEADING = 20;
/** Rounding may part two samples by this much, which is no gap. */
const SLACK_MS = 1;

const FIELDS = new Map(
  Object.keys(METRICS)
    .flatMap((id) => id.split('.'))
    .map((part) => [part.toLowerCase(), part]),
);

/** With the spelling of metrics restored, where their case was changed. */
function namesIn(row: string[]): string[] {
  return row.map(bare).map((name) => {
    const parts = name.toLowerCase().split('.');
    const id = parts.map((part) => FIELDS.get(part) ?? part).join('.');
    return !isDeclared(name) && isDeclared(id) ? id : name;
  });
}

function isHeading(row: string[]): boolean {
  const names = namesIn(row);
  const isTimed = (name: string): boolean => /^(?:time|elapsed|seconds)$/i.test(name);
  return names.some(isTimed) && names.some(isDeclared);
}

/** Undefined where it is unreadable. Nearly every cell is a plain number, or empty. */
function figureOf(cell: string): number | undefined {
  if (cell === '') return NaN;
  const plain = Number(cell);
  if (Number.isFinite(plain) && (plain !== 0 || cell.trim() !== '')) return plain;
  const value = numberIn(cell);
  return Number.isFinite(value) ? value : isMissing(cell) ? NaN : undefined;
}

class OwnCsv {
  readonly passedOver = new PassedOver();
  private readonly places: Record<(typeof LEADING_COLUMNS)[number] | 'details', number>;
  private readonly metrics: { id: MetricId; place: number; column: Column }[];
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly jobs: (Job | null)[] = [];
  private readonly jobsByPid = new Map<number, Job>();
  private readonly events: RecordedEvent[] = [];
  private opening: Details | undefined;
  private origin: number | undefined;
  private times: Contents['times'] | undefined;
  private damaged = 0;

  constructor(
    private readonly names: string[],
    private readonly intervalMs: number | undefined,
  ) {
    const placeOf = (wanted: string): number =>
      names.findIndex((name) => name.toLowerCase() === wanted);
    this.places = Object.fromEntries(
      [...LEADING_COLUMNS, DETAILS_COLUMN].map((name) => [name, placeOf(name)]),
    ) as OwnCsv['places'];
    this.metrics = [...new Set(names)]
      .filter(isDeclared)
      .map((id) => ({ id, place: names.indexOf(id), column: new Column() }));
  }

  /** False for a line that is no whole row. */
  accept(row: string[], line: number): boolean {
    if (row.length <= this.places.details) return false;
    const figures = this.metrics.map(({ place }) => figureOf(row[place] ?? '?'));
    if (figures.includes(undefined)) return false;
    const cell = (name: keyof OwnCsv['places']): string => bare(row[this.places[name]] ?? '');
    const details = /^(?:\{\})?$/.test(cell('details')) ? {} : parseDetails(cell('details'));
    if (details?.contents) {
      this.opening ??= details;
      this.origin = details.contents.span?.from;
    }
    // Rows of units or of totals have words for a time, or nothing.
    const isTimed = this.times === 'clock' && this.places.time >= 0;
    if (!(isTimed ? /^\d/ : /^(?:\d|$)/).test(cell('time'))) return false;
    if (!this.opening && !cell('time') && figures.every(Number.isNaN)) return false;
    const time = this.timeOf(cell('time'), numberIn(cell('elapsed')), numberIn(cell('seconds')));
    if (!time) return false;
    if (time.end <= time.start)
      throw new ImportError(
        `goes back in time at line ${line}. Sort its rows by the column elapsed.`,
      );

    const at = this.ends.length;
    checkSize(at + 1, figures.length);
    this.starts.push(time.start);
    this.ends.push(time.end);
    this.metrics.forEach(({ column }, place) => column.set(at, figures[place] as number));
    if (!details) this.damaged++;
    if (details?.job) this.jobsByPid.set(details.job.pid, details.job);
    this.jobs.push(this.jobOf(numberIn(cell('pid')), cell('job')));
    for (const event of details?.events ?? []) this.events.push(event);
    return true;
  }

  finish(): Held {
    const { starts, ends, passedOver, damaged, opening } = this;
    if (ends.length === 0) throw new ImportError('has a heading, but no rows. Export it again.');
    const ids = this.metrics.map(({ id }) => id);
    const { log, readingMs, notes = [], runs = [], title = null } = opening?.contents ?? {};
    const [from, to] = [starts[0] as number, ends.at(-1) as number];
    const isLeft = ({ span }: Contents['runs'][number]) => span && span.from < to && span.to > from;
    const unknown = this.names.filter(
      (name, place) => name && !isDeclared(name) && !Object.values(this.places).includes(place),
    );
    return {
      history: {
        columns: ids,
        rows: columnTable(
          this.metrics.map(({ column }) => column),
          { starts, ends, weightMs: readingMs },
          (index) => this.jobs[index] ?? null,
        ),
        events: this.events.sort((a, b) => a.time - b.time),
      },
      machine: opening?.machine ?? machineBehind(ids),
      health: opening?.health ?? {},
      contents: {
        title,
        times: this.times,
        readingMs,
        runs: runs.some(isLeft) ? runs.filter(isLeft) : undefined,
        log: log ?? { format: 'Stallwatch CSV', rows: ends.length, passedOver: passedOver.count },
        notes: [
          ...passedOver.notes,
          ...(unknown.length > 0
            ? [`Left out, as they are no metrics: ${unknown.slice(0, 6).join(', ')}.`]
            : []),
          ...(damaged > 0 || !opening
            ? [
                'Its column details is damaged or incomplete, so the hardware, marks and how the job ended may be missing.',
              ]
            : []),
          ...notes,
        ],
      },
    };
  }

  /** `elapsed` is preferred, since a spreadsheet leaves numbers as they are and rounds times. */
  private timeOf(
    stamp: string,
    elapsed: number,
    seconds: number,
  ): { start: number; end: number } | null {
    const inMs = (value: number): number => Math.round(value * 1e6) / 1000;
    const clock = (): number => (/^\d{4}-\d\d-\d\d[T ]\d/.test(stamp) ? Date.parse(stamp) : NaN);
    const before = this.ends.at(-1);
    this.times ??=
      this.opening?.contents?.times ??
      (clock() >= 0 ? 'clock' : elapsed >= 0 ? 'elapsed' : 'order');
    if (this.times === 'order' && this.intervalMs) this.times = 'elapsed';
    if (!stamp && Number.isNaN(elapsed) && this.times !== 'clock') {
      const start = before ?? 0;
      return { start, end: start + (this.intervalMs ?? DEFAULT_INTERVAL_MS) };
    }
    this.origin ??= this.times === 'clock' ? clock() - inMs(elapsed) : 0;
    const end = this.places.elapsed < 0 ? clock() : this.origin + inMs(elapsed);
    if (!(end >= 0 && end < 1e14)) return null;
    const start = seconds > 0 ? end - inMs(seconds) : (before ?? end - DEFAULT_INTERVAL_MS);
    return { start: before !== undefined && start <= before + SLACK_MS ? before : start, end };
  }

  private jobOf(pid: number, name: string): Job | null {
    if (Number.isNaN(pid)) return null;
    const job = this.jobsByPid.get(pid) ?? { pid, startTime: 0, name, gpuInferred: false };
    this.jobsByPid.set(pid, job);
    return job;
  }
}

/** What `stallwatch export` writes, even with rows or columns deleted. */
export const stallwatchCsv: Importer = {
  recognises(head) {
    const top = head
      .split('\n', LINES_BEFORE_HEADING)
      .filter((line) => /\b(?:time|elapsed|seconds)\b/i.test(line));
    return csvSplitter(delimiterOf(head))(top.join('\n')).some(isHeading);
  },
  async read({ head, pieces }, { columns, intervalMs }) {
    if (columns !== undefined)
      throw new ImportError(
        'was exported by Stallwatch, and names its own columns. Leave --columns out.',
      );
    const split = csvSplitter(delimiterOf(head));
    let csv: OwnCsv | undefined;
    let line = 0;
    for await (const { text } of withWholeCells(linesOf(pieces))) {
      for (const row of split(text)) {
        line++;
        if (!csv) csv = isHeading(row) ? new OwnCsv(namesIn(row), intervalMs) : undefined;
        else if (!isBlank(row) && !csv.accept(row, line) && !isHeading(row))
          csv.passedOver.add(line);
      }
    }
    return (csv as OwnCsv).finish();
  },
};
