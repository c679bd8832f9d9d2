import type { TimeRange } from '../../shared/frame';
import { pack, unpack } from './schema';
import type { Statements } from './statements';

/**
 * The newest pieces of a table. Each is small, since it was saved within seconds; once they add up
 * to `fullCount` items they are taken out and put back as one, which compresses far better.
 */
export class Tail {
  private pieces: { id: number; count: number }[];
  private readonly insertion: string;

  constructor(
    private readonly sql: Statements,
    private readonly table: 'blocks' | 'processes',
    private readonly key: Record<string, number>,
    private readonly fullCount: number,
  ) {
    const columns = Object.keys(key);
    this.insertion = `INSERT INTO ${table} (${columns.join()}, start_ms, end_ms, count, data)
      VALUES (${'?, '.repeat(columns.length)} ?, ?, ?, ?)`;
    this.pieces = sql.all(
      `SELECT id, count FROM ${table} WHERE ${columns.join(' = ? AND ')} = ? AND count < ? ORDER BY id`,
      ...Object.values(key),
      fullCount,
    );
  }

  wouldFill(added: number): boolean {
    return this.pieces.reduce((sum, { count }) => sum + count, added) >= this.fullCount;
  }

  insert({ from, to }: TimeRange, count: number, content: Uint8Array | string): void {
    if (count === 0) return;
    const key = Object.values(this.key);
    const id = this.sql.run(this.insertion, ...key, from, to, count, pack(content));
    if (count < this.fullCount) this.pieces.push({ id, count });
  }

  /** Deletes the pieces and gives their content, oldest first. */
  take(): Buffer[] {
    const removal = `DELETE FROM ${this.table} WHERE id = ? RETURNING data`;
    return this.pieces
      .splice(0)
      .map(({ id }) => unpack(this.sql.one<{ data: Uint8Array }>(removal, id).data));
  }
}
