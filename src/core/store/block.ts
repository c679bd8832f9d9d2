import type { Row } from '../../shared/history';
import type { Job } from '../../shared/processes';
import { roundToDigits, type Precision } from './precision';
import { readSeries, writeSeries } from './series';
import { VarintReader, VarintWriter } from './varint';

/** Limits of the format, which bound what a damaged block can make a reader allocate. */
export const MAX_BLOCK_ROWS = 256;
export const MAX_METRICS = 16_384;
/** A mean of many values can be finer than any of them. */
const MEAN_EXTRA_DECIMALS = 2;
const NO_JOB = 0;

/** Rows as the bytes that docs/recordings.md describes. Their columns are the metrics' numbers. */
export function encodeBlock(
  rows: readonly Row[],
  folded: boolean,
  precisions: readonly Precision[],
  numberOfJob: (job: Job) => number,
): Uint8Array {
  const out = new VarintWriter();
  const write = (decimals: number, figure: (row: Row, index: number) => number): void =>
    writeSeries(out, rows.map(figure), decimals);
  out.write(rows.length);
  write(0, ({ start }) => start);
  write(0, ({ start, end }) => end - start);
  write(0, ({ job }) => (job ? numberOfJob(job) : NO_JOB));
  precisions.forEach(({ decimals, digits }, column) => {
    const means = rows.map(({ mean }) => mean[column] ?? NaN);
    if (!means.some(Number.isFinite)) return;
    out.write(column);
    if (!folded) {
      writeSeries(out, digits ? means.map((mean) => roundToDigits(mean, digits)) : means, decimals);
      return;
    }
    const ifKnown = (figure: (row: Row, mean: number) => number): void =>
      write(decimals, (row, index) => {
        const mean = means[index] as number;
        return Number.isNaN(mean) ? NaN : figure(row, mean);
      });
    writeSeries(out, means, decimals + MEAN_EXTRA_DECIMALS);
    ifKnown((row, mean) => row.folded?.min[column] ?? mean);
    ifKnown((row, mean) => row.folded?.max[column] ?? mean);
    // The time that is not known, because that is nearly always zero.
    ifKnown((row) => (row.folded ? row.end - row.start - (row.folded.knownMs[column] ?? 0) : 0));
  });
  return out.bytes;
}

export interface BlockLayout {
  /** The column of each metric's number. A metric without one is passed over. */
  columns: ReadonlyMap<number, number>;
  jobs: ReadonlyMap<number, Job>;
}

export function decodeBlock(bytes: Uint8Array, folded: boolean, layout: BlockLayout): Row[] {
  const input = new VarintReader(bytes);
  const count = input.read();
  if (count > MAX_BLOCK_ROWS) throw new Error('a block has too many rows');
  const readAlone = (): Float64Array => {
    const series = new Float64Array(count);
    readSeries(input, series);
    return series;
  };
  const [starts, lengths, jobs] = [readAlone(), readAlone(), readAlone()];

  const width = layout.columns.size;
  const planes = Array.from({ length: folded ? 4 : 1 }, () =>
    new Float64Array(count * width).fill(NaN),
  );
  while (input.remaining > 0) {
    const column = layout.columns.get(input.read());
    for (const plane of planes) {
      if (column === undefined) readAlone();
      else readSeries(input, plane, column, width);
    }
  }

  return Array.from(starts, (start, index) => {
    const lengthMs = lengths[index] as number;
    const job = jobs[index] === NO_JOB ? null : layout.jobs.get(jobs[index] as number);
    if (!(start + lengthMs > start)) throw new Error('a row has no time');
    if (job === undefined) throw new Error('a row names a job that is not listed');
    const [mean, min, max, knownMs] = planes.map((plane) =>
      plane.subarray(index * width, (index + 1) * width),
    );
    const row: Row = { start, end: start + lengthMs, job, mean: mean as Float64Array };
    if (min && max && knownMs) {
      for (let column = 0; column < width; column++)
        knownMs[column] = lengthMs - (knownMs[column] as number) || 0;
      row.folded = { min, max, knownMs };
    }
    return row;
  });
}
