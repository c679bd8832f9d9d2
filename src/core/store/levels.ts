import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import { foldRows } from '../recording/fold';
import { continues, foldAcross } from './thin';

const ROWS_PER_FOLD = 8;

/** The rows of the next level. None spans a gap or two jobs. */
export function coarsen(rows: readonly Row[]): Row[] {
  const groups: Row[][] = [];
  for (const row of rows) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    if (last && continues(last, row) && group.length < ROWS_PER_FOLD) group.push(row);
    else groups.push([row]);
  }
  return groups.map(foldRows);
}

/**
 * As `coarsen`, for rows of `level`. Where gaps and jobs come so thick that it would not halve
 * them, it folds across those too, so that reading a coarse level stays cheap.
 */
export function coarsenAnyway(rows: readonly Row[], level: number): Row[] {
  const coarser = coarsen(rows);
  if (coarser.length <= rows.length / 2) return coarser;
  return foldAcross(coarser, 1000 * ROWS_PER_FOLD ** (level + 1));
}

/** The rows of one level that overlap a range, in time order. */
export type ReadLevel = (level: number, range: TimeRange) => Row[];

/** Covers a range with rows of this level, and its ends with finer ones, so that no fold juts out. */
export function cover(read: ReadLevel, level: number, range: TimeRange): Row[] {
  const { from, to } = range;
  if (from >= to) return [];
  if (level === 0) return read(0, range);
  const inside = read(level, range).filter(({ start, end }) => start >= from && end <= to);
  const [first, last] = [inside[0], inside.at(-1)];
  if (!first || !last) return cover(read, level - 1, range);
  return [
    ...cover(read, level - 1, { from, to: first.start }),
    ...inside,
    ...cover(read, level - 1, { from: last.end, to }),
  ];
}
