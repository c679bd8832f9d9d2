import { DatabaseSync } from '@photostructure/sqlite';
import { statSync } from 'node:fs';
import type { Destination, Entry } from './protocol';
import { RunWriter } from './run-writer';
import type { Database } from './schema';

/** Waiting for one reader shuts out the next, so it is better to try again later. */
const BUSY_TIMEOUT_MS = 500;

/** Writes entries to a recording, all or none at a time. It blocks, so it has a process of its own. */
export class FileWriter {
  private db: Database | undefined;
  private run: RunWriter | undefined;

  constructor(private readonly destination: Destination) {}

  write(entries: readonly Entry[]): void {
    this.transact((run) => run.add(entries));
  }

  /** Packs the tails, and gives the space that they took back to the disk. */
  finish(): void {
    this.transact((run, db) => {
      run.finish();
      db.exec('PRAGMA incremental_vacuum');
    });
  }

  close(): void {
    this.db?.close();
  }

  private transact(work: (run: RunWriter, db: Database) => void): void {
    const { path, inode, run } = this.destination;
    if (statSync(path, { bigint: true, throwIfNoEntry: false })?.ino !== inode)
      throw new Error('it was moved or deleted');
    const db = (this.db ??= new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS }));
    try {
      db.exec('BEGIN IMMEDIATE');
      work((this.run ??= new RunWriter(db, run)), db);
      db.exec('COMMIT');
    } catch (error) {
      this.run = undefined;
      if (db.isTransaction) db.exec('ROLLBACK');
      throw error;
    }
  }
}
