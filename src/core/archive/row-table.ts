import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';

/** Rows in time order, which may be made only when they are asked for. */
export interface RowTable {
  length: number;
  timeOf(index: number): Pick<Row, 'start' | 'end'>;
  slice(first: number, pastLast: number): Row[];
}

export function tableOf(rows: Row[]): RowTable {
  return {
    length: rows.length,
    timeOf: (index) => rows[index] as Row,
    slice: (first, pastLast) => rows.slice(first, pastLast),
  };
}

export function spanOf(table: RowTable): TimeRange | null {
  if (table.length === 0) return null;
  return { from: table.timeOf(0).start, to: table.timeOf(table.length - 1).end };
}

/** The places of the rows that overlap the range. */
export function placesIn(table: RowTable, range: TimeRange): [first: number, pastLast: number] {
  const firstWhere = (holds: (row: Pick<Row, 'start' | 'end'>) => boolean): number => {
    let [low, high] = [0, table.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(table.timeOf(middle))) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return [firstWhere(({ end }) => end > range.from), firstWhere(({ start }) => start >= range.to)];
}

export function* piecesOf(
  table: RowTable,
  size: number,
  [first, pastLast] = [0, table.length],
): Generator<Row[]> {
  for (let at = first; at < pastLast; at += size)
    yield table.slice(at, Math.min(at + size, pastLast));
}
