import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readAbout, writeAbout } from './about';
import { addRun, createWith, inodeOf } from './create';
import { FileWriter } from './file-writer';
import { formatOf } from './header';
import { recordingName } from './paths';
import type { Entry, HistoryDestination, WriteOutcome } from './protocol';
import { prune } from './prune';
import type { RunWriter } from './run-writer';
import { failedAs, FORMAT, isRolling, makeRolling } from './schema';

const RUN = 1;
/** Two apps can have sampled the same seconds. More overlap than this means that the clock was set back. */
const HANDOVER_MS = 60_000;
/** The sample that follows on can seem to overlap by this much, as its time and length come from two clocks. */
const JITTER_MS = 25;

class DamageError extends Error {}

/** Trouble with the disk or with another program passes. Anything else lies in the file. */
function isDamage(error: unknown): boolean {
  return !(
    'syscall' in (error as Error) ||
    failedAs(error, 'busy', 'noMemory', 'readOnly', 'io', 'full', 'cannotOpen')
  );
}

/** Leaves out the samples that the app before this one has stored too. */
function afterHandover(entries: readonly Entry[], { savedUntil }: RunWriter): Entry[] {
  return entries.map(({ frame, jobProcesses, ...rest }) => {
    const overlapMs = frame && savedUntil ? savedUntil - (frame.time - frame.elapsedMs) : 0;
    const isStored = overlapMs > JITTER_MS && overlapMs < HANDOVER_MS;
    return isStored ? rest : { ...rest, frame, jobProcesses };
  });
}

/** Keeps the rolling history: one recording with one run, which each launch of the app continues. */
export class HistoryWriter {
  private lock: DatabaseSyncInstance | undefined;
  private file: FileWriter | undefined;
  private isTakingOver = true;
  /** Where a damaged file went, until its successor has taken a write. */
  private movedTo: string | undefined;

  constructor(private readonly path: string) {}

  write(entries: readonly Entry[], destination: HistoryDestination): WriteOutcome {
    const { path } = this;
    if (destination.capBytes === 0 && !fs.existsSync(path)) return {};
    if (!this.takeLock()) return { refusal: 'another Stallwatch is keeping it' };
    if (this.file && !this.file.isInPlace) this.closeFile();
    // Reading the header would drop SQLite's locks on the file, were it open.
    const format = this.file || !fs.existsSync(path) ? FORMAT : formatOf(path);
    if (format !== null && format > FORMAT)
      return { refusal: `a newer Stallwatch wrote ${path}; update, or move it away` };
    if (destination.clear || destination.capBytes === 0) this.remove();
    if (destination.capBytes === 0) return {};
    try {
      if (format === null && !destination.clear) throw new DamageError();
      return this.store(entries, destination);
    } catch (error) {
      // If a new file fails as well, the fault is not the file's.
      if (!isDamage(error) || this.movedTo) throw error;
      this.movedTo = this.moveAside();
      return this.store(entries, destination);
    }
  }

  close(): void {
    this.closeFile();
    this.lock?.close();
    this.lock = undefined;
  }

  private store(
    entries: readonly Entry[],
    { capBytes, sitting }: HistoryDestination,
  ): WriteOutcome {
    const file = (this.file ??= this.open());
    const { more, added } = file.transact((run, sql) => {
      if (!isRolling(sql)) throw new DamageError();
      if (readAbout(sql).sitting !== sitting) {
        writeAbout(sql, 'sitting', sitting);
        run().startOver();
      }
      const added = this.isTakingOver ? afterHandover(entries, run()) : entries;
      run().add(added);
      // Before the commit, so that the file is never larger than its cap.
      const { pruned, more } = prune(sql, RUN, capBytes);
      if (pruned) file.forget();
      return { more, added };
    });
    if (added.some(({ frame }) => frame)) this.isTakingOver = false;
    const notice =
      this.movedTo && `was damaged and has begun anew. The old one is kept as ${this.movedTo}`;
    this.movedTo = undefined;
    return { more, notice };
  }

  private open(): FileWriter {
    const { path } = this;
    if (!fs.existsSync(path))
      createWith(path, (sql) => {
        makeRolling(sql);
        addRun(sql);
      });
    return new FileWriter({ path, inode: inodeOf(path), run: RUN });
  }

  /** The system lets go of it however this process ends. */
  private takeLock(): boolean {
    const path = `${this.path}.lock`;
    if (this.lock && fs.existsSync(path)) return true;
    this.close();
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const lock = new DatabaseSync(path);
    try {
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      lock.close();
      if (failedAs(error, 'busy')) return false;
      throw error;
    }
    this.lock = lock;
    return true;
  }

  private closeFile(): void {
    this.file?.close();
    this.file = undefined;
  }

  private remove(): void {
    this.closeFile();
    for (const suffix of ['', '-journal']) fs.rmSync(this.path + suffix, { force: true });
  }

  private moveAside(): string {
    this.closeFile();
    for (let attempt = 1; ; attempt++) {
      const aside = join(dirname(this.path), `damaged-${recordingName(new Date(), attempt)}`);
      if (fs.existsSync(aside)) continue;
      for (const suffix of ['-journal', ''])
        if (fs.existsSync(this.path + suffix)) fs.renameSync(this.path + suffix, aside + suffix);
      return aside;
    }
  }
}
