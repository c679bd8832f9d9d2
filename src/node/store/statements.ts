import type { DatabaseSyncInstance as Database } from '@photostructure/sqlite';

type Parameter = number | string | Uint8Array | null;

/** Prepares each statement once. The caller names the shape of the rows, which STRICT tables keep. */
export class Statements {
  private readonly prepared = new Map<string, ReturnType<Database['prepare']>>();

  constructor(private readonly db: Database) {}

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
      this.all("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?", name).length > 0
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
