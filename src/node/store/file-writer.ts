import { inodeOf } from './create';
import type { Destination, Entry } from './protocol';
import { RunWriter } from './run-writer';
import { Statements } from './statements';

/** Waiting for one reader shuts out the next, so it is better to try again later. */
const BUSY_TIMEOUT_MS = 500;

/** Writes entries to a recording, all or none at a time. It blocks, so it has a process of its own. */
export class FileWriter {
  private readonly sql = new Statements(BUSY_TIMEOUT_MS);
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
      sql.exec('PRAGMA file.incremental_vacuum');
    });
  }

  close(): void {
    this.sql.detach();
  }

  /** To be called after changing the run behind its writer's back. */
  forget(): void {
    this.run = undefined;
  }

  transact<Value>(work: (run: () => RunWriter, sql: Statements) => Value): Value {
    if (!this.isInPlace) throw new Error('it was moved or deleted');
    const { sql } = this;
    if (!sql.isAttached) sql.attach(this.destination.path, 'rw');
    try {
      sql.exec('BEGIN IMMEDIATE');
      const value = work(() => (this.run ??= new RunWriter(sql, this.destination.run)), sql);
      sql.exec('COMMIT');
      return value;
    } catch (error) {
      this.forget();
      sql.rollBack();
      throw error;
    }
  }
}
