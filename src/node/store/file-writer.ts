import { DatabaseSync } from '@photostructure/sqlite';
import { inodeOf } from './create';
import type { Destination, Entry } from './protocol';
import { RunWriter } from './run-writer';
import type { Database } from './schema';
import { Statements } from './statements';

/** Waiting for one reader shuts out the next, so it is better to try again later. */
const BUSY_TIMEOUT_MS = 500;

/** Writes entries to a recording, all or none at a time. It blocks, so it has a process of its own. */
export class FileWriter {
  private open: { db: Database; sql: Statements } | undefined;
  private run: RunWriter | undefined;

  constructor(private readonly destination: Destination) {}

  get isInPlace(): boolean {
    return inodeOf(this.destination.path) === this.destination.inode;
  }

  write(entries: readonly Entry[]): void {
    this.transact((run) => run().add(entries));
  }

  /** Packs the tails, and gives the space that they took back to the disk. */
  finish(): void {
    this.transact((run, sql) => {
      run().finish();
      sql.exec('PRAGMA incremental_vacuum');
    });
  }

  close(): void {
    this.open?.db.close();
    this.open = undefined;
  }

  /** To be called after changing the run behind its writer's back. */
  forget(): void {
    this.run = undefined;
  }

  transact<Value>(work: (run: () => RunWriter, sql: Statements) => Value): Value {
    if (!this.isInPlace) throw new Error('it was moved or deleted');
    const { db, sql } = (this.open ??= this.connect());
    try {
      db.exec('BEGIN IMMEDIATE');
      const value = work(() => (this.run ??= new RunWriter(sql, this.destination.run)), sql);
      db.exec('COMMIT');
      return value;
    } catch (error) {
      this.forget();
      if (db.isTransaction) db.exec('ROLLBACK');
      throw error;
    }
  }

  private connect(): { db: Database; sql: Statements } {
    const db = new DatabaseSync(this.destination.path, { timeout: BUSY_TIMEOUT_MS });
    return { db, sql: new Statements(db) };
  }
}
