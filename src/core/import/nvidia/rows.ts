import type { ImportHints } from '../../../shared/library';
import type { Held } from '../../archive/memory-archive';
import { ImportError, NOT_A_LOG, type LogText } from '../imported';
import { isBlank, type Splitter } from '../text/csv';
import { linesOf, quote } from '../text/lines';
import { figureIn } from '../text/numbers';
import { PassedOver } from '../text/passed-over';
import { stampKindOf, StampReader } from '../time/stamps';
import { clockOf, type Clock } from '../time/timeline';
import { isFigure, type Meaning } from './fields';
import { restorePercents } from './fractions';
import { countGpus, type Turns } from './gpu-count';
import { finishGpuLog } from './gpu-log';
import { GpuSeries, type Reading } from './gpu-series';
import { isHeading, isUnits, layoutOf, type Layout } from './layout';
import { askForColumns, columnsFlag } from './question';
import { rowReader, type RowReader } from './row-reader';

/** Enough rows to see how many GPUs take turns. */
const ROWS_TO_COUNT_GPUS = 4000;
/** Past this many lines without a row, the rest is something else. */
const MOST_STRAY_LINES = 1_000_000;
const GPU_COUNT_HINT = /(?:^|,)\s*gpus=([1-9]\d*)\s*$/;

const keyOf = (row: string[]): string =>
  row
    .map((cell) => cell.trim())
    .join()
    .replace(/,+$/, '');

/** Reads a log that has a row for each GPU and a column for each figure. */
class RowLog {
  readonly gpus = new GpuSeries();
  readonly passedOver = new PassedOver();
  readonly notes: string[];
  private readonly stamps: StampReader;
  private reader: RowReader;
  private heading: string | undefined;
  private turns: Turns;
  private turn = 0;
  private lastTime = NaN;
  /** From a line of its own, as `date` in the logger's loop writes. */
  private announced: number | undefined;
  private strayLines = 0;

  constructor(
    private readonly layout: Layout,
    head: string[][],
    gpuCount: number | null,
  ) {
    this.stamps = new StampReader(layout.meanings.find(({ order }) => order)?.order);
    this.reader = rowReader(layout, this.stamps);
    this.notes = [...layout.notes];
    this.checkSample();
    this.turns = gpuCount ? { count: gpuCount, pauseMs: Infinity } : this.findTurns(head);
  }

  accept(rows: string[][], firstLine: number, cutAt?: number): void {
    rows.forEach((row, at) => {
      const reading = cutAt && this.reader.isCut(row, cutAt) ? null : this.reader.read(row);
      if (reading) this.add(reading);
      else if (!this.acceptOther(rows, at, firstLine))
        this.passedOver.add(firstLine + at, row.join());
      this.strayLines = reading ? 0 : this.strayLines + 1;
    });
    if (this.strayLines > MOST_STRAY_LINES)
      throw new ImportError(
        'has over a million lines on end that are no rows. Cut those out of it.',
      );
  }

  get clock(): Clock | null {
    if (this.gpus.times.some(Number.isNaN)) return null;
    const dated = this.stamps.resolve(this.gpus.times);
    const { meanings, sample } = this.layout;
    const guess = meanings.map((each): Meaning =>
      each.field === 'time' ? { ...each, order: 'mdy' } : each,
    );
    if (dated.doubt?.settled === 'no')
      throw askForColumns(
        `has dates such as ${quote(dated.doubt.date)}, whose day may come first (time:dmy) or second (time:mdy)`,
        sample,
        guess,
      );
    return clockOf(dated, `To settle it, give ${columnsFlag(guess)} or the same with time:dmy.`);
  }

  /** Most rows must be readable as their columns are understood. */
  private checkSample(): void {
    const { meanings, sample } = this.layout;
    const unread = sample.rows.filter((row) => !this.reader.read(row));
    if (unread.length <= sample.rows.length / 2) return;
    const [row = []] = unread;
    const culprit = meanings.findIndex((meaning, column) => {
      const alone = {
        ...this.layout,
        meanings: [meaning],
        sample: { ...sample, rows: [[row[column] ?? '']] },
      };
      if (meaning.field === 'time') return !stampKindOf(row[column] ?? '');
      return isFigure(meaning.field) && !rowReader(alone, this.stamps).read([row[column] ?? '']);
    });
    const name = columnsFlag(meanings.slice(culprit, culprit + 1)).split(' ')[1];
    throw askForColumns(
      culprit < 0
        ? 'has rows that do not fit its columns'
        : `has ${quote(row[culprit] ?? '')} in column ${culprit + 1}, which is no ${name}`,
      sample,
      meanings.map((meaning, column) => (column === culprit ? { field: 'skip' } : meaning)),
    );
  }

  private findTurns(head: string[][]): Turns {
    const readings: Reading[] = [];
    const calls = [0];
    for (const row of head.slice(0, ROWS_TO_COUNT_GPUS)) {
      const reading = this.reader.read(row);
      if (reading) calls.push((calls.pop() ?? 0) + Math.sign(readings.push(reading)));
      else if (isHeading(row) || this.isAnnouncement(row)) calls.push(0);
    }
    if (readings.some(({ gpu }) => gpu !== undefined)) return { count: 1, pauseMs: Infinity };
    const turns = countGpus(readings, calls.slice(0, -1).filter(Boolean));
    const flag = `${columnsFlag(this.layout.meanings)},gpus=1`;
    if (turns.count > 1)
      this.notes.push(
        `Its rows name no GPU, and are taken for ${turns.count} in turn. For another number, give ${flag}`,
      );
    return turns;
  }

  private add(reading: Reading): void {
    reading.time ??= this.announced;
    if (reading.gpu === undefined) {
      if ((reading.time ?? NaN) - this.lastTime > this.turns.pauseMs) this.turn = 0;
      reading.gpu = this.turn++ % this.turns.count;
      this.lastTime = reading.time ?? NaN;
    }
    this.gpus.add(reading);
  }

  private isAnnouncement(row: string[]): boolean {
    const hasTimes = this.layout.meanings.some(({ field }) => field === 'time');
    return !hasTimes && (stampKindOf(row.join(' ')) ?? 'elapsed') !== 'elapsed';
  }

  /** Takes a line that is no row. False if it means nothing. */
  private acceptOther(rows: string[][], at: number, firstLine: number): boolean {
    const row = rows[at] as string[];
    if (isBlank(row)) return true;
    const key = keyOf(row);
    const { given, sample, meanings } = this.layout;
    const isOwnHeading =
      firstLine + at === sample.line - 1 && row.length >= meanings.length && !row.some(figureIn);
    if (key !== this.heading && this.isAnnouncement(row)) {
      this.announced = this.stamps.read(row.join(' ')) || this.announced;
    } else if (key !== this.heading) {
      if (!isOwnHeading && !isHeading(row)) return isUnits(row);
      if (firstLine + at > sample.line && !given)
        this.changeColumns(rows.slice(at), firstLine + at);
      this.heading = key;
    }
    this.turn = 0;
    return true;
  }

  /** The logger was started again with another query. */
  private changeColumns(rows: string[][], line: number): void {
    const layout = layoutOf(rows.slice(0, ROWS_TO_COUNT_GPUS / 20), line);
    if (layout) this.reader = rowReader(layout, this.stamps);
  }
}

export async function readRows(
  format: string,
  split: Splitter,
  { head, pieces }: LogText,
  { columns, intervalMs }: ImportHints,
): Promise<Held> {
  const [hint = '', gpuCount] = GPU_COUNT_HINT.exec(columns ?? '') ?? [];
  const names = hint ? columns?.slice(0, -hint.length) || undefined : columns;
  const headRows = split(head);
  const layout = layoutOf(headRows, 1, names);
  if (!layout)
    throw new ImportError(
      headRows.some(isHeading)
        ? 'has a heading, but no rows. Check that the logger ran.'
        : NOT_A_LOG,
    );
  const log = new RowLog(layout, headRows, Number(gpuCount) || null);
  let line = 1;
  for await (const { text, cutAt } of linesOf(pieces)) {
    const rows = split(text);
    log.accept(rows, line, cutAt);
    line += rows.length;
  }
  const { gpus, passedOver, notes } = log;
  if (gpus.rows === 0) throw new ImportError('has no whole row. Check that the logger ran.');
  const busy = layout.meanings.findIndex(({ field }) => field === 'busy');
  const hasUnit = layout.sample.rows.some((row) => figureIn(row[busy] ?? '')?.unit);
  if (!hasUnit && !(layout.given && layout.meanings[busy]?.unit))
    notes.push(...restorePercents(gpus));
  return finishGpuLog({ format, gpus, clock: log.clock, intervalMs, passedOver, notes });
}
