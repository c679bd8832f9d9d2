import type { Row } from '../../shared/history';

/** Merges adjoining rows into one that keeps their mean and extremes exactly. */
export function foldRows(rows: Row[]): Row {
  const [first, last] = [rows[0] as Row, rows.at(-1) as Row];
  if (rows.length === 1) return first;
  // Columns are only ever added, so the last row has them all.
  const width = last.mean.length;
  const sum = new Float64Array(width);
  const knownMs = new Float64Array(width);
  const min = new Float64Array(width).fill(Infinity);
  const max = new Float64Array(width).fill(-Infinity);
  for (const { start, end, mean, folded } of rows) {
    mean.forEach((value, column) => {
      if (Number.isNaN(value)) return;
      const weight = folded?.knownMs[column] ?? end - start;
      sum[column] = (sum[column] as number) + value * weight;
      knownMs[column] = (knownMs[column] as number) + weight;
      min[column] = Math.min(min[column] as number, folded?.min[column] ?? value);
      max[column] = Math.max(max[column] as number, folded?.max[column] ?? value);
    });
  }
  const mean = sum.map((total, column) => total / (knownMs[column] as number));
  return { start: first.start, end: last.end, job: last.job, mean, folded: { min, max, knownMs } };
}
