import { MAX_INTERVAL_MS, type TimeRange } from '../../shared/frame';
import type { History, Row } from '../../shared/history';
import type { Archive } from '../archive/archive';
import { splice } from '../recording/splice';
import { MAX_BLOCK_ROWS } from '../store/block';
import { BlockWriter, type Block } from './block-writer';
import { breaksIn, foldBetween } from './breaks';
import type { Header, Resolution } from './layout';
import type { Overview } from './overview';

/** Rows times metrics, which bounds the time and memory of both the export and the page. */
const MOST_FIGURES = { read: 3_300_000, ending: 40_000 };
/** Hangs and deaths show in single samples, and are what a reader zooms in on. */
const ENDING_MS = 5 * 60_000;
const MINOR_COARSER_BY = 8;
const MOST_BREAKS = 500;
const LEAST_ROWS = 64;
const LEAST_GROWTH = 1.15;
/** The sample at a log's end can be half as long as the others. */
const UNEVENNESS = 2.5;
const TRIAL_PLACES = [0.1, 0.5, 0.9];

export type Compress = (pieces: Uint8Array[]) => Uint8Array;

function usualLength(rows: readonly Row[]): number {
  const lengths = rows.map(({ start, end }) => end - start).sort((a, b) => a - b);
  return lengths[lengths.length >> 1] ?? 0;
}

/** The range as finely as may be read, and apart from it, its last samples. */
function readRows(archive: Archive, span: TimeRange, width: number) {
  const mostRows = Math.floor(MOST_FIGURES.read / width);
  const outline = (range: TimeRange) => archive.outline(range, mostRows).recording.toHistory();
  const last = outline({ from: Math.max(span.from, span.to - ENDING_MS), to: span.to });
  const lastRows = last.rows.slice(-Math.ceil(MOST_FIGURES.ending / width));
  const cut = lastRows[0]?.start ?? span.to;
  const earlier = outline({ from: span.from, to: cut });
  const { columns, rows } = splice(earlier, { ...last, rows: lastRows });
  const events = [
    ...earlier.events.filter(({ time }) => time >= span.from && time < cut),
    // A job's end is learnt of after its last sample.
    ...last.events.filter(
      ({ time, kind }) => time >= cut && time <= span.to + (kind === 'end' ? MAX_INTERVAL_MS : 0),
    ),
  ];
  const history = { columns, rows: rows.filter(({ end }) => end <= cut), events };
  return { history, ending: rows.slice(history.rows.length) };
}

/** Ways to keep a history, from exact at 0 to ever more of its rows in each fold. */
class Draft {
  private readonly rowMs: number;
  private readonly breaks: number[];

  constructor(
    private readonly history: History,
    private readonly ending: Row[],
  ) {
    this.rowMs = usualLength(history.rows.length > 0 ? history.rows : ending);
    this.breaks = breaksIn(history.rows);
  }

  /** From a few stretches, which is much quicker than trying it. */
  estimate(fold: number, compress: Compress): number {
    const { columns, rows } = this.history;
    const length = (MAX_BLOCK_ROWS / 2) * Math.max(1, fold);
    if (rows.length <= length * TRIAL_PLACES.length) return 0;
    const writer = new BlockWriter(columns);
    const blocks = TRIAL_PLACES.flatMap((place) => {
      const first = Math.floor((rows.length - length) * place);
      return this.blocksOf(writer, rows.slice(first, first + length), fold).blocks;
    });
    const size = compress(blocks.map(({ bytes }) => bytes)).length;
    return (size * rows.length) / (length * TRIAL_PLACES.length);
  }

  write(overview: Overview, fold: number): Uint8Array[] {
    const { columns, rows, events } = this.history;
    const writer = new BlockWriter(columns);
    const { blocks, major, minor } = this.blocksOf(writer, rows, fold);
    blocks.push(...writer.write(this.ending, 'exact'));
    const resolution: Resolution = {
      rowMs: usualLength(major) || this.rowMs,
      folded: fold > 1 || this.cameFolded(),
      minorRowMs: fold > 0 ? usualLength(minor) : null,
      endingMs: (this.ending.at(-1)?.end ?? 0) - (this.ending[0]?.start ?? 0),
      bridged: fold > 1 && this.breaks.length > MOST_BREAKS,
    };
    const header: Header = {
      ...overview,
      resolution,
      columns,
      events,
      jobs: writer.jobs,
      blocks: blocks.map(({ bytes, ...entry }) => ({ ...entry, length: bytes.length })),
    };
    const line = new TextEncoder().encode(`${JSON.stringify(header)}\n`);
    return [line, ...blocks.map(({ bytes }) => bytes)];
  }

  /** A log's single samples can have extremes too, and are then known only by their length. */
  private cameFolded(): boolean {
    const hasExtremes = (rows: Row[]) => rows.some((row) => row.folded);
    if (!hasExtremes(this.ending)) return hasExtremes(this.history.rows);
    return this.rowMs > UNEVENNESS * usualLength(this.ending);
  }

  private blocksOf(writer: BlockWriter, rows: Row[], fold: number) {
    if (fold === 0) return { blocks: writer.write(rows, 'exact'), major: rows, minor: [] };
    const breaks = new Set(this.breaks.slice(0, MOST_BREAKS));
    const major = foldBetween(rows, this.rowMs * fold, breaks);
    const minor = foldBetween(major, this.rowMs * fold * MINOR_COARSER_BY, breaks);
    const blocks: Block[] = [...writer.write(major, 'major'), ...writer.write(minor, 'minor')];
    return { blocks, major, minor };
  }
}

/** The overview's span in as much detail as fits the budget once it is compressed. */
export function encodeSnapshot(
  archive: Archive,
  overview: Overview,
  { budget, compress }: { budget: number; compress: Compress },
): Uint8Array {
  const width = Math.max(1, Object.keys(overview.report.metrics).length);
  const { history, ending } = readRows(archive, overview.contents.span, width);
  const draft = new Draft(history, ending);
  // Marks and the report are never dropped, so folding further might not help.
  const mostFold = Math.max(1, Math.floor(history.rows.length / LEAST_ROWS));
  for (let fold = 0; ;) {
    let size = fold < mostFold ? draft.estimate(fold, compress) : 0;
    if (size <= budget) {
      const bytes = compress(draft.write(overview, fold));
      size = bytes.length;
      if (size <= budget || fold === mostFold) return bytes;
    }
    const next = Math.max(Math.floor(fold * LEAST_GROWTH) + 1, Math.round((fold * size) / budget));
    fold = Math.min(mostFold, next);
  }
}
