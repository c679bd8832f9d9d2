import { deflateSync, inflateSync } from 'node:zlib';
import type { Statements } from './statements';

/** "STAL". */
export const APPLICATION_ID = 0x5354414c;
export const FORMAT = 1;
/** Its rows last three days at one sample a second. */
export const TOP_LEVEL = 6;
const MAX_INFLATED_BYTES = 64 * 2 ** 20;

/** Released: docs/recordings.md says what may be added without a new format. */
const SCHEMA = `
CREATE TABLE file.runs (id INTEGER PRIMARY KEY, version TEXT NOT NULL, command TEXT, machine TEXT, clock_offset INTEGER NOT NULL DEFAULT 0, updates INTEGER NOT NULL DEFAULT 0, closed INTEGER NOT NULL DEFAULT 0) STRICT;
CREATE TABLE file.metrics (id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT NOT NULL) STRICT;
CREATE TABLE file.jobs (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, data TEXT NOT NULL) STRICT;
CREATE TABLE file.blocks (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, level INTEGER NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, count INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX file.blocks_by_time ON blocks (run, level, end_ms, start_ms, count);
CREATE TABLE file.processes (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER NOT NULL, count INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX file.processes_by_time ON processes (run, end_ms, start_ms);
CREATE TABLE file.events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, time_ms INTEGER NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL) STRICT;
CREATE INDEX file.events_by_time ON events (run, kind, time_ms);
CREATE TABLE file.health (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, time_ms INTEGER NOT NULL, collector TEXT NOT NULL, state TEXT NOT NULL, reason TEXT) STRICT;
CREATE INDEX file.health_by_time ON health (run, collector, time_ms);
`;

/** Makes an empty database a recording without runs, and leaves a transaction open. */
export function initialise(sql: Statements): void {
  // There is nothing to protect yet.
  sql.exec(`
    PRAGMA file.page_size = 1024; PRAGMA file.journal_mode = MEMORY; PRAGMA file.synchronous = OFF;
    PRAGMA file.auto_vacuum = INCREMENTAL;
    BEGIN; ${SCHEMA}
    PRAGMA file.application_id = ${APPLICATION_ID}; PRAGMA file.user_version = ${FORMAT};`);
}

/** Makes a new recording the rolling history: one run, which outlives its hardware. */
export function makeRolling(sql: Statements): void {
  sql.run(
    'CREATE TABLE file.machines (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, time_ms INTEGER NOT NULL, data TEXT NOT NULL) STRICT',
  );
  sql.run('CREATE INDEX file.machines_by_time ON machines (run, time_ms)');
}

export function isRolling(sql: Statements): boolean {
  return sql.hasTable('machines');
}

export function pack(content: Uint8Array | string): Buffer {
  return deflateSync(content);
}

export function unpack(data: Uint8Array): Buffer {
  return inflateSync(data, { maxOutputLength: MAX_INFLATED_BYTES, chunkSize: 128 * 1024 });
}

/** SQLite's primary result codes that call for a remedy of their own. */
const RESULT_CODES = { busy: 5, noMemory: 7, readOnly: 8, io: 10, full: 13, cannotOpen: 14 };

export function failedAs(error: unknown, ...kinds: (keyof typeof RESULT_CODES)[]): boolean {
  const { errcode = 0 } = error as { errcode?: number };
  return kinds.some((kind) => RESULT_CODES[kind] === errcode % 256);
}
