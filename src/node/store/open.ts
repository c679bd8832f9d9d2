import { DatabaseSync } from '@photostructure/sqlite';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../flags';
import { describeFault } from './faults';
import { checkHeader } from './header';
import { failedAs } from './schema';
import { Statements } from './statements';

const BUSY_TIMEOUT_MS = 5000;

function inTransaction<Value>(path: string, readOnly: boolean, read: Read<Value>): Value {
  const db = new DatabaseSync(path, { readOnly, timeout: BUSY_TIMEOUT_MS });
  try {
    db.exec('BEGIN');
    return read(new Statements(db));
  } finally {
    // `close` alone keeps the lock until the statements have been garbage-collected.
    if (db.isTransaction) db.exec('ROLLBACK');
    db.close();
  }
}

/** A writer that was killed in mid-write leaves a journal, which only a writer may roll back. */
function afterRollback<Value>(path: string, read: Read<Value>): Value {
  try {
    return inTransaction(path, false, read);
  } catch (error) {
    if (!failedAs(error, 'readOnly', 'cannotOpen', 'io')) throw error;
  }
  const folder = fs.mkdtempSync(join(tmpdir(), 'stallwatch-'));
  try {
    const copy = join(folder, 'copy');
    for (const suffix of ['', '-journal']) {
      fs.copyFileSync(path + suffix, copy + suffix);
      fs.chmodSync(copy + suffix, 0o600);
    }
    return inTransaction(copy, false, read);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

type Read<Value> = (sql: Statements) => Value;

/** Reads one consistent state of a recording. Whatever goes wrong becomes a `UsageError`. */
export function withRecordingFile<Value>(name: string, read: Read<Value>): Value {
  try {
    checkHeader(name);
    // SQLite gives names such as "file:x" a meaning, and keeps the journal beside a link's target.
    const path = fs.realpathSync(name);
    try {
      return inTransaction(path, true, read);
    } catch (error) {
      if (!failedAs(error, 'readOnly', 'cannotOpen')) throw error;
      return afterRollback(path, read);
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const quoted = JSON.stringify(name);
    throw new UsageError(
      'syscall' in (error as Error) || failedAs(error, 'busy', 'io')
        ? `Cannot read ${quoted}: ${describeFault(error)}. Check the file and try again.`
        : `${quoted} is damaged (${(error as Error).message}). If it is a copy, copy it again, with its -journal file if there is one.`,
    );
  }
}
