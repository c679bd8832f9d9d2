import type { Row } from '../../shared/history';

/** Has samples count alike in every mean, as readings of a moment do however far apart they were taken. */
export function asReadings(rows: Row[], readingMs: number | undefined): Row[] {
  if (!readingMs) return rows;
  const knownMs = new Float64Array(rows.at(-1)?.mean.length ?? 0).fill(readingMs);
  return rows.map(({ start, end, job, mean }) => {
    return { start, end, job, mean, folded: { min: mean, max: mean, knownMs } };
  });
}
