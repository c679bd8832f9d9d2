import type { Row } from '../../shared/history';

/** Merges adjoining rows into one that keeps their mean and extremes exactly. */
export function foldRows(rows: Row[]): Row {
  const [first, last] = [rows[0] as Row, rows.at(-1) as Row];
  if (rows.length === 1) return first;
  // Columns are only ever added, so the last row has them all.
  const width = last.mean.length;
  // One allocation and plain loops, since zooming a chart folds a million figures.
  const planes = new Float64Array(4 * width);
  const plane = (index: number): Float64Array =>
    planes.subarray(index * width, (index + 1) * width);
  const [mean, knownMs] = [plane(0), plane(1)];
  const [min, max] = [plane(2).fill(Infinity), plane(3).fill(-Infinity)];
  for (const { start, end, mean: values, folded } of rows) {
    const [lows, highs] = [folded?.min ?? values, folded?.max ?? values];
    for (let column = 0; column < values.length; column++) {
      const value = values[column] as number;
      if (Number.isNaN(value)) continue;
      const weight = folded ? (folded.knownMs[column] as number) : end - start;
      mean[column] = (mean[column] as number) + value * weight;
      knownMs[column] = (knownMs[column] as number) + weight;
      min[column] = Math.min(min[column] as number, lows[column] as number);
      max[column] = Math.max(max[column] as number, highs[column] as number);
    }
  }
  for (let column = 0; column < width; column++)
    mean[column] = (mean[column] as number) / (knownMs[column] as number);
  return { start: first.start, end: last.end, job: last.job, mean, folded: { min, max, knownMs } };
}
