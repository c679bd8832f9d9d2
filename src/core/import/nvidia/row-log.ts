import { ImportError } from '../imported';
import { isBlank } from '../text/csv';
import { quote } from '../text/lines';
import { figureIn } from '../text/numbers';
import { PassedOver } from '../text/passed-over';
import { stampKindOf, StampReader } from '../time/stamps';
import { clockOf, type Clock } from '../time/timeline';
import type { Meaning } from './fields';
import { checkFit } from './fit';
import { countGpus, type Turns } from './gpu-count';
import { GpuSeries, type Reading } from './gpu-series';
import { isHeading, isUnits, layoutOf, type Layout } from './layout';
import { askForColumns, columnsFlag } from './question';
import { rowReader, type RowReader } from './row-reader';

/** Enough rows to see how many GPUs take turns. */
const ROWS_TO_COUNT_GPUS = 4000;
/** Past this many lines without a row, the rest is something else. */
const MOST_STRAY_LINES = 1_000_000;
const ROWS_AFTER_HEADING = 200;
const MOST_QUERIES = 64;
const NO_ROWS: RowReader = { read: () => null, isCut: () => false };

const isIdentified = ({ gpu, uuid }: Reading): boolean => (gpu ?? uuid) !== undefined;

const keyOf = (row: string[]): string =>
  row
    .map((cell) => cell.trim())
    .join()
    .replace(/,+$/, '');

/** Reads a log that has a row for each GPU and a column for each figure. */
export class RowLog {
  readonly gpus = new GpuSeries();
  readonly passedOver = new PassedOver();
  readonly notes: string[];
  private readonly stamps: StampReader;
  private reader: RowReader;
  /** By heading. */
  private readonly readers = new Map<string, RowReader>();
  private waiting: string[][] = [];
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
    checkFit(layout, this.reader);
    this.turns = gpuCount ? { count: gpuCount, pauseMs: Infinity } : this.findTurns(head);
  }

  accept(rows: string[][], firstLine: number, cutAt?: number): void {
    if (this.waiting.length > 0)
      this.changeColumns([...this.waiting, ...rows.slice(0, ROWS_AFTER_HEADING)]);
    rows.forEach((row, at) => {
      const reading = cutAt && this.reader.isCut(row, cutAt) ? null : this.reader.read(row);
      if (reading) this.add(reading);
      else if (!this.acceptOther(rows, at, firstLine)) this.passedOver.add(firstLine + at);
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

  private findTurns(head: string[][]): Turns {
    const readings: Reading[] = [];
    const calls = [0];
    for (const row of head.slice(0, ROWS_TO_COUNT_GPUS)) {
      const reading = this.reader.read(row);
      if (reading) {
        readings.push(reading);
        calls.push((calls.pop() ?? 0) + 1);
      } else if (isHeading(row) || this.isAnnouncement(row)) calls.push(0);
    }
    if (readings.some(isIdentified)) return { count: 1, pauseMs: Infinity };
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
    if (!isIdentified(reading)) {
      reading.host = undefined;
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
      if (firstLine + at < sample.line) this.readers.set(key, this.reader);
      else if (!given) this.changeColumns(rows.slice(at, at + ROWS_AFTER_HEADING));
      this.heading = key;
    }
    this.turn = 0;
    return true;
  }

  /** The logger was started again with another query, or takes turns with one for processes. */
  private changeColumns(rows: string[][]): void {
    const key = keyOf(rows[0] ?? []);
    if (!this.readers.has(key) && this.readers.size < MOST_QUERIES) {
      // A heading at the end of a block needs the rows of the next.
      this.waiting = rows.every((row) => isHeading(row) || isUnits(row)) ? rows : [];
      if (this.waiting.length === 0) this.readers.set(key, this.readerFor(rows));
    }
    this.reader = this.readers.get(key) ?? NO_ROWS;
  }

  private readerFor(rows: string[][]): RowReader {
    try {
      const layout = layoutOf(rows, 1);
      return layout ? rowReader(layout, this.stamps) : NO_ROWS;
    } catch (error) {
      if (error instanceof ImportError) return NO_ROWS;
      throw error;
    }
  }
}
