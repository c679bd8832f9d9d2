import { basename } from 'node:path';
import type { Outcome } from '../../shared/api';
import type { ImportHints, Listed, RecordingId } from '../../shared/library';
import { QUICK_MS, SLOW_MS, type Lanes } from './lanes';
import { outcomeOf } from './outcome';
import type { Description } from './protocol';

export interface Entry {
  id: RecordingId;
  place: Listed['place'];
  hints?: ImportHints;
  file: Description;
}

export function listedOf({ id, place, file }: Entry): Listed {
  const { fileName, bytes, editable, contents, question } = file;
  const listed = { id, place, fileName, bytes, editable: editable && place !== 'sample', contents };
  return question ? { ...listed, question } : listed;
}

function timeOf({ file: { contents, modifiedMs } }: Entry): number {
  const dated = contents.ok && contents.value.times === 'clock';
  return (dated ? contents.value.span?.from : undefined) ?? modifiedMs;
}

function unreachable(path: string, reason: string): Description {
  return {
    path,
    fileName: basename(path),
    stamp: '',
    modifiedMs: Date.now(),
    bytes: 0,
    isRecording: false,
    editable: false,
    contents: { ok: false, reason },
  };
}

/** The files that the window may ask about, and what they held when last seen. */
export class Catalogue {
  private readonly byId = new Map<RecordingId, Entry>();
  private readonly byPath = new Map<string, Entry>();
  private listing: Promise<Outcome<void>> = Promise.resolve({ ok: true, value: undefined });

  constructor(
    private readonly lanes: Lanes,
    private readonly folder: string,
    private readonly samplePath: string,
  ) {}

  get(id: RecordingId): Entry {
    const entry = this.byId.get(id);
    if (!entry) throw new Error('That recording is no longer listed. Open it again.');
    return entry;
  }

  forget({ id, file: { path } }: Entry): void {
    this.byId.delete(id);
    this.byPath.delete(path);
    this.lanes.dropLog(path);
  }

  /** Newest first, with the sample last. Only files that have changed are read. */
  async list(): Promise<{ entries: Entry[]; fault: string | null }> {
    // In turn, so that a second caller finds the files read.
    const outcome = await (this.listing = this.listing.then(() => outcomeOf(() => this.scan())));
    const isSample = ({ place }: Entry): number => Number(place === 'sample');
    const entries = [...this.byId.values()].sort(
      (a, b) => isSample(a) - isSample(b) || timeOf(b) - timeOf(a),
    );
    return { entries, fault: outcome.ok ? null : outcome.reason };
  }

  /** Takes in a file that the user has named. One that cannot be read gets an entry that says why. */
  async admit(given: string): Promise<Entry> {
    const { files } = this.lanes;
    try {
      const { path, saved } = await files.run(QUICK_MS, 'locate', given, this.folder);
      const known = this.byPath.get(path);
      return this.enter(await this.describe(path, known?.hints), saved ? 'saved' : 'outside');
    } catch (error) {
      return this.enter(unreachable(given, (error as Error).message), 'outside');
    }
  }

  async refresh(entry: Entry, hints = entry.hints): Promise<Entry> {
    entry.file = await this.describe(entry.file.path, hints);
    entry.hints = hints;
    return entry;
  }

  private async describe(path: string, hints?: ImportHints): Promise<Description> {
    const { files } = this.lanes;
    const recording = await files.run(QUICK_MS, 'describeUnlessLog', path);
    return recording ?? this.lanes.ofLog(path).run(SLOW_MS, 'describeLog', path, hints);
  }

  private async scan(): Promise<void> {
    if (!this.byPath.has(this.samplePath)) await this.read([this.samplePath]);
    const saved = [...this.byId.values()].filter(({ place }) => place === 'saved');
    const stamps = await this.lanes.files.run(QUICK_MS, 'stampRecordings', this.folder);
    for (const entry of saved) if (!stamps.has(entry.file.path)) this.forget(entry);
    const changed = [...stamps.keys()].filter(
      (path) => stamps.get(path) !== this.byPath.get(path)?.file.stamp,
    );
    await this.read(changed);
  }

  private async read(paths: string[]): Promise<void> {
    for (let done = 0; done < paths.length;) {
      const described = await this.lanes.files.run(QUICK_MS, 'describeSome', paths.slice(done));
      for (const file of described) this.enter(file, 'saved');
      done += described.length;
    }
  }

  private enter(file: Description, place: Listed['place']): Entry {
    const entry = this.byPath.get(file.path) ?? { id: crypto.randomUUID(), place, file };
    Object.assign(entry, { file, place: file.path === this.samplePath ? 'sample' : place });
    this.byId.set(entry.id, entry);
    this.byPath.set(file.path, entry);
    return entry;
  }
}
