import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import { coarsen, cover } from '../store/levels';
import { piecesOf, placesIn, tableOf, type RowTable } from './row-table';

const TOP_LEVEL = 6;
const ROWS_PER_FOLD = 8;
/** Level 1 is folded when it is read, in blocks of this many rows: kept, it would outweigh them. */
const BLOCK_ROWS = ROWS_PER_FOLD ** 2;

/** A table's rows at each level of detail. A level is built when it is first needed. */
export class Pyramid {
  private readonly kept = new Map<number, RowTable>();

  constructor(private readonly rows: RowTable) {
    this.kept.set(0, rows);
  }

  /** The finest level that covers the range in about this many rows. */
  finestLevel(range: TimeRange, maxRows: number): number {
    const count = (level: number): number => {
      if (level === 1) return Math.max(count(0) / ROWS_PER_FOLD, count(2));
      const [first, pastLast] = placesIn(this.table(level), range);
      return pastLast - first;
    };
    let level = 0;
    while (level < TOP_LEVEL && count(level) > maxRows) level++;
    return level;
  }

  cover(level: number, range: TimeRange): Row[] {
    return cover((each, part) => this.rowsOf(each, part), level, range);
  }

  private rowsOf(level: number, range: TimeRange): Row[] {
    const table = this.table(level === 1 ? 0 : level);
    const [first, pastLast] = placesIn(table, range);
    if (level !== 1) return table.slice(first, pastLast);
    const blocks = piecesOf(table, BLOCK_ROWS, [first - (first % BLOCK_ROWS), pastLast]);
    return [...blocks].flatMap((block) => coarsen(block));
  }

  private table(level: number): RowTable {
    const table = this.kept.get(level) ?? tableOf(this.fold(level));
    this.kept.set(level, table);
    return table;
  }

  private fold(level: number): Row[] {
    if (level > 2) return coarsen(this.table(level - 1).slice(0, Infinity));
    const rows: Row[] = [];
    for (const block of piecesOf(this.rows, BLOCK_ROWS)) rows.push(...coarsen(coarsen(block)));
    return rows;
  }
}
