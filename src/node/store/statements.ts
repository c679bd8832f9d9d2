import { DatabaseSync, type DatabaseSyncInstance as Database } from '@photostructure/sqlite';

type Parameter = number | string | Uint8Array | null;

/**
 * Runs statements on one file at a time, and prepares each once. The caller names the shape of the
 * rows, which STRICT tables keep.
 *
 * The file is attached, as the schema `file`, rather than opened. A connection that is closed keeps
 * its file open until all its statements have been garbage-collected, and detaching does not.
 */
export class Statements {
  isAttached = false;
  private readonly db: Database;
  private readonly prepared = new Map<string, ReturnType<Database['prepare']>>();

  constructor(busyTimeoutMs = 0) {
    this.db = new DatabaseSync(':memory:', { timeout: busyTimeoutMs });
  }

  /** Takes the absolute path of a file that exists. */
  attach(path: string, mode: 'ro' | 'rw'): void {
    this.run('ATTACH ? AS file', `file:${path.replace(/[%?#]/g, encodeURIComponent)}?mode=${mode}`);
    this.isAttached = true;
  }

  /** Whatever was not committed is undone. */
  detach(): void {
    this.rollBack();
    if (this.isAttached) this.exec('DETACH file');
    this.isAttached = false;
  }

  rollBack(): void {
    if (this.db.isTransaction) this.exec('ROLLBACK');
  }

  all<Shape>(text: string, ...parameters: Parameter[]): Shape[] {
    return this.prepare(text).all(...parameters) as Shape[];
  }

  one<Shape>(text: string, ...parameters: Parameter[]): Shape {
    const [row] = this.all<Shape>(text, ...parameters);
    if (!row) throw new Error('a table lacks a row');
    return row;
  }

  exec(text: string): void {
    this.db.exec(text);
  }

  /** Files of earlier releases lack the tables that were added since. */
  hasTable(name: string): boolean {
    return (
      this.all("SELECT 1 FROM file.sqlite_schema WHERE type = 'table' AND name = ?", name).length >
      0
    );
  }

  /** Gives the id of the row that was inserted last. */
  run(text: string, ...parameters: Parameter[]): number {
    return Number(this.prepare(text).run(...parameters).lastInsertRowid);
  }

  private prepare(text: string): ReturnType<Database['prepare']> {
    const statement = this.prepared.get(text) ?? this.db.prepare(text);
    this.prepared.set(text, statement);
    return statement;
  }
}
