import fs from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { maskArguments } from '../../core/privacy/mask';
import { writeAbout } from './about';
import { changeRecordingFile } from './open';
import { draftBeside, publish, recordingName, recordingsFolder } from './paths';
import type { Destination } from './protocol';
import { initialise } from './schema';
import { Statements } from './statements';

/** A new recording, made aside so that a kill leaves no half-made one under its name. */
export class Draft {
  readonly sql = new Statements();
  private readonly draft: string;

  constructor(private readonly path: string) {
    this.draft = draftBeside(path);
    fs.writeFileSync(this.draft, '', { flag: 'wx', mode: 0o600 });
    process.once('exit', this.dispose);
  }

  /** Comes first. */
  begin(): void {
    this.sql.attach(this.draft, 'rw');
    initialise(this.sql);
  }

  /** Fails with EEXIST rather than replace anything. With `sync`, waits until it is on the disk. */
  publish({ sync = false } = {}): void {
    this.sql.exec('PRAGMA file.incremental_vacuum; COMMIT');
    this.sql.detach();
    if (sync) fs.appendFileSync(this.draft, '', { flush: true });
    publish(this.draft, this.path);
    // SQLite would play the journal of an earlier file with this name back into ours.
    fs.rmSync(`${this.path}-journal`, { force: true });
  }

  /** Comes last, whatever happened. */
  readonly dispose = (): void => {
    process.off('exit', this.dispose);
    this.sql.detach();
    fs.rmSync(this.draft, { force: true });
  };
}

/** Makes a recording of what `fill` writes. */
export function createWith<Value>(path: string, fill: (sql: Statements) => Value): Value {
  const draft = new Draft(path);
  try {
    draft.begin();
    const value = fill(draft.sql);
    draft.publish();
    return value;
  } finally {
    draft.dispose();
  }
}

/** Gives the new run's id. */
export function addRun(sql: Statements, command?: string[] | null): number {
  const masked = command ? JSON.stringify(maskArguments(command)) : null;
  return sql.run('INSERT INTO runs (version, command) VALUES (?, ?)', manifest.version, masked);
}

function startRun(sql: Statements, command?: string[]): number {
  writeAbout(sql, 'recorder', `${process.pid}@${hostname()}`);
  return addRun(sql, command);
}

export function inodeOf(path: string): bigint | undefined {
  return fs.statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** Makes a recording with one run and no samples. */
export function createAt(name: string, command?: string[]): Destination {
  const path = resolve(name);
  const run = createWith(path, (sql) => startRun(sql, command));
  return { path, run, inode: inodeOf(path) };
}

/** Adds a run without samples to a recording. */
export function appendTo(name: string, command?: string[]): Destination {
  const path = resolve(name);
  const run = changeRecordingFile(path, (sql) => startRun(sql, command));
  return { path, run, inode: inodeOf(path) };
}

export function createInDataFolder(command?: string[]): Destination {
  const folder = recordingsFolder();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let attempt = 1; ; attempt++) {
    try {
      return createAt(join(folder, recordingName(new Date(), attempt)), command);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
