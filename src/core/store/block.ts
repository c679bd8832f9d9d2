import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { Job } from '../../shared/processes';
import { roundToDigits, type Precision } from './precision';
import { readSeries, skipSeries, writeSeries } from './series';
import { VarintReader, VarintWriter } from './varint';

/** Limits of the format, which bound what a damaged block can make a reader allocate. */
export const MAX_BLOCK_ROWS = 256;
export const MAX_METRICS = 16_384;
/** A mean of many values can be finer than any of them. */
const MEAN_EXTRA_PLACES = 2;
const NO_JOB = 0;

/** Rows as the bytes that docs/recordings.md describes. Their columns are the metrics' numbers. */
export function encodeBlock(
  rows: readonly Row[],
  folded: boolean,
  precisions: readonly Precision[],
  numberOfJob: (job: Job) => number,
): Uint8Array {
  const out = new VarintWriter();
  const count = rows.length;
  // Plain loops over buffers that all columns share, since a day's copy has 40 million figures.
  const plane = (): Float64Array => new Float64Array(count);
  const [means, minima, maxima, unknownMs] = [plane(), plane(), plane(), plane()];
  const writeWhole = (figure: (row: Row) => number): void =>
    writeSeries(out, new Float64Array(rows.map(figure)), 0);
  out.write(count);
  writeWhole(({ start }) => start);
  writeWhole(({ start, end }) => end - start);
  writeWhole(({ job }) => (job ? numberOfJob(job) : NO_JOB));
  const extra = folded ? MEAN_EXTRA_PLACES : 0;
  precisions.forEach(({ decimals, digits }, column) => {
    for (let index = 0; index < count; index++) {
      const { start, end, mean: line, folded: fold } = rows[index] as Row;
      const mean = line[column] ?? NaN;
      means[index] = digits ? roundToDigits(mean, digits + extra) : mean;
      if (!folded) continue;
      const isUnknown = Number.isNaN(mean);
      minima[index] = isUnknown ? NaN : (fold?.min[column] ?? mean);
      maxima[index] = isUnknown ? NaN : (fold?.max[column] ?? mean);
      // The time that is not known, because that is nearly always zero.
      unknownMs[index] = isUnknown ? NaN : fold ? end - start - (fold.knownMs[column] ?? 0) : 0;
    }
    if (!means.some(Number.isFinite)) return;
    out.write(column);
    writeSeries(out, means, decimals + extra);
    if (folded) for (const each of [minima, maxima, unknownMs]) writeSeries(out, each, decimals);
  });
  return out.bytes;
}

export interface BlockLayout {
  /** The column of each metric's number. A metric without one is passed over. */
  columns: ReadonlyMap<number, number>;
  jobs: Pick<ReadonlyMap<number, Job>, 'get'>;
}

/** The block's rows that overlap the range. */
export function decodeBlock(
  bytes: Uint8Array,
  folded: boolean,
  layout: BlockLayout,
  { from, to }: TimeRange = ALL_TIME,
): Row[] {
  const input = new VarintReader(bytes);
  const count = input.read();
  if (count > MAX_BLOCK_ROWS) throw new Error('a block has too many rows');
  const readWhole = (): Float64Array => {
    const series = new Float64Array(count).fill(NaN);
    readSeries(input, { count, first: 0, pastLast: count }, series);
    return series;
  };
  const [starts, lengths, jobs] = [readWhole(), readWhole(), readWhole()];
  const ends = starts.map((start, index) => start + (lengths[index] as number));
  if (
    !starts.every(
      (start, index) => start < (ends[index] as number) && !(start < (ends[index - 1] as number)),
    )
  )
    throw new Error('a block’s times are out of order');
  const first = ends.filter((end) => end <= from).length;
  const pastLast = starts.filter((start) => start < to).length;
  if (first >= pastLast) return [];

  // Row by row: the means, and for a folded row the minima, maxima and unknown times.
  const [width, planes] = [layout.columns.size, folded ? 4 : 1];
  const figures = new Float64Array((pastLast - first) * planes * width).fill(NaN);
  const slice = { count, first, pastLast };
  while (input.remaining > 0) {
    const column = layout.columns.get(input.read());
    for (let plane = 0; plane < planes; plane++) {
      if (column === undefined) skipSeries(input, count);
      else readSeries(input, slice, figures, plane * width + column, planes * width);
    }
  }

  const rows: Row[] = [];
  for (let index = first; index < pastLast; index++) {
    const [start, end] = [starts[index] as number, ends[index] as number];
    const job = jobs[index] === NO_JOB ? null : layout.jobs.get(jobs[index] as number);
    if (job === undefined) throw new Error('a row names a job that is not listed');
    const place = (index - first) * planes * width;
    const plane = (number: number): Float64Array =>
      figures.subarray(place + number * width, place + (number + 1) * width);
    const row: Row = { start, end, job, mean: plane(0) };
    if (folded)
      row.folded = { min: plane(1), max: plane(2), knownMs: known(plane(3), end - start) };
    rows.push(row);
  }
  return rows;
}

function known(unknownMs: Float64Array, lengthMs: number): Float64Array {
  for (let column = 0; column < unknownMs.length; column++)
    unknownMs[column] = lengthMs - (unknownMs[column] as number) || 0;
  return unknownMs;
}
