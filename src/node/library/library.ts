import { basename, dirname } from 'node:path';
import type { TimeRange } from '../../shared/frame';
import {
  HISTORY_ID,
  type Excerpted,
  type ExportFormat,
  type ImportHints,
  type LibraryRequests,
  type Listed,
  type MarkAt,
  type OutlineWanted,
  type RecordingId,
} from '../../shared/library';
import type { RollingHistory } from '../rolling-history';
import { Catalogue, listedOf, type Entry } from './catalogue';
import { HistorySource, type LiveMonitor } from './history-source';
import type { Lane } from './lane';
import { Lanes, QUICK_MS, SLOW_MS } from './lanes';
import { outcomeOf } from './outcome';
import type { Address, FileAddress, LaunchWorker, TaskInput, TaskName } from './protocol';

/** What only the desktop, or whatever else shows the UI, can do. */
export interface LibraryHost {
  pickFiles(): Promise<string[]>;
  downloadsFolder(): string;
  /** Rejects where the file's disk has no trash. */
  trash(path: string): Promise<void>;
  reveal(path: string): void;
  copyText(text: string): void;
  onExported(path: string): void;
}

export interface LibraryOptions {
  host: LibraryHost;
  launchWorker: LaunchWorker;
  /** Of the saved recordings. */
  folder: string;
  samplePath: string;
  monitor: LiveMonitor;
  history: RollingHistory;
}

type Rest<Name extends TaskName> = TaskInput<Name> extends [unknown, ...infer Rest] ? Rest : never;

const fileAddressOf = ({ file, hints }: Entry): FileAddress => ({ path: file.path, hints });

function pathsOf(address: Address): string[] {
  const file = 'recent' in address ? address.stored : address;
  return file ? [file.path] : [];
}

/** Answers the window's requests about recordings. It touches no disk itself: its workers do. */
export class Library implements LibraryRequests {
  private readonly lanes: Lanes;
  private readonly catalogue: Catalogue;
  private readonly history: HistorySource;
  private readonly host: LibraryHost;
  private readonly folder: string;

  constructor(options: LibraryOptions) {
    ({ host: this.host, folder: this.folder } = options);
    this.lanes = new Lanes(options.launchWorker);
    this.catalogue = new Catalogue(this.lanes, options.folder, options.samplePath);
    this.history = new HistorySource(options.monitor, options.history, this.lanes);
  }

  /** The only way in for a path, which must come from the user and never from the page. */
  async addPaths(paths: string[]): Promise<Listed[]> {
    if (paths.length > 0) this.lanes.charts.warm();
    const listed: Listed[] = [];
    // One by one, or a drop of many logs would hold them all in memory at once.
    for (const path of paths) listed.push(listedOf(await this.catalogue.admit(path)));
    return listed;
  }

  listRecordings() {
    return outcomeOf(async () => {
      const { entries, fault } = await this.catalogue.list();
      // Whoever looks at the list is about to open something.
      if (!fault) this.lanes.charts.warm();
      return { folder: this.folder, recordings: entries.map(listedOf), fault };
    });
  }

  async pickRecordings() {
    return this.addPaths(await this.host.pickFiles());
  }

  describeRecording({ id, hints }: { id: RecordingId; hints?: ImportHints }) {
    return outcomeOf(async () =>
      listedOf(await this.catalogue.refresh(this.catalogue.get(id), hints)),
    );
  }

  async historyStatus() {
    return { ...(await this.history.status()), folder: dirname(this.folder) };
  }

  outlineRecording({ id, range, maxRows, metrics }: OutlineWanted) {
    return this.read(this.lanes.charts, { id, needed: range }, 'outline', range, maxRows, metrics);
  }

  reportOnRecording({ id, range }: Excerpted) {
    return this.read(this.lanes.reports, { id }, 'report', range);
  }

  processesAt({ id, time }: { id: RecordingId; time: number }) {
    const needed = { from: time, to: time };
    return this.read(this.lanes.charts, { id, needed }, 'processesAt', time);
  }

  addMark({ id, time, text }: MarkAt) {
    if (id !== HISTORY_ID) return this.edit(id, 'addMark', Math.round(time), text);
    return this.done(() => this.history.addMark(Math.round(time), text));
  }

  removeMark({ id, time, text }: MarkAt) {
    if (id !== HISTORY_ID) return this.edit(id, 'removeMark', Math.round(time), text);
    return this.done(() => this.history.removeMark(Math.round(time), text));
  }

  nameRecording({ id, title }: { id: RecordingId; title: string }) {
    return this.edit(id, 'setTitle', title);
  }

  removeRecording(id: RecordingId) {
    return this.done(async () => {
      if (id === HISTORY_ID) return this.history.clear();
      const entry = this.catalogue.get(id);
      if (entry.place === 'sample') throw new Error('The sample is part of the app, and stays.');
      if (entry.place === 'saved') await this.discard(entry.file.path);
      this.catalogue.forget(entry);
    });
  }

  async revealRecording(id: RecordingId) {
    await this.done(() =>
      this.host.reveal(id === HISTORY_ID ? this.folder : this.catalogue.get(id).file.path),
    );
  }

  saveRecording({ id, range, title }: Excerpted & { title: string }) {
    return outcomeOf(async () => {
      const address = await this.addressOf(id);
      const paths = [...pathsOf(address), this.folder];
      const path = await this.lanes.job(paths, 'save', address, range, title, this.folder);
      return listedOf(await this.catalogue.admit(path));
    });
  }

  exportRecording({ id, range, format }: Excerpted & { format: ExportFormat }) {
    return outcomeOf(async () => {
      const [address, folder] = [await this.addressOf(id), this.host.downloadsFolder()];
      const paths = [...pathsOf(address), folder];
      const path = await this.lanes.job(paths, 'export', address, range, format, folder);
      this.host.onExported(path);
      return { folder, files: [basename(path)] };
    });
  }

  async copyRecording({ id, range }: Excerpted) {
    const text = await this.read(this.lanes.reports, { id }, 'markdown', range);
    return text.ok ? this.done(() => this.host.copyText(text.value)) : text;
  }

  compareRecordings(sides: { before: RecordingId[]; after: RecordingId[] }) {
    return outcomeOf(() => {
      const addressesOf = (ids: RecordingId[]): FileAddress[] =>
        ids.map((id) => fileAddressOf(this.savedEntry(id, 'compared')));
      const [before, after] = [addressesOf(sides.before), addressesOf(sides.after)];
      return this.lanes.job([...before, ...after].flatMap(pathsOf), 'compare', before, after);
    });
  }

  /** Frees the workers' memory. Resolves once no export is under way. */
  rest(): Promise<void> {
    return this.lanes.rest();
  }

  stop(): void {
    this.lanes.stop();
  }

  private savedEntry(id: RecordingId, participle: string): Entry {
    if (id !== HISTORY_ID) return this.catalogue.get(id);
    throw new Error(`The history cannot be ${participle}. Save a part of it as a recording first.`);
  }

  private async addressOf(id: RecordingId, needed?: TimeRange): Promise<Address> {
    return id === HISTORY_ID ? this.history.address(needed) : fileAddressOf(this.catalogue.get(id));
  }

  private read<Name extends 'outline' | 'report' | 'markdown' | 'processesAt'>(
    lane: Lane,
    { id, needed }: { id: RecordingId; needed?: TimeRange },
    name: Name,
    ...rest: Rest<Name>
  ) {
    return outcomeOf(async () => {
      const input = [await this.addressOf(id, needed), ...rest] as unknown[] as TaskInput<Name>;
      const file = id === HISTORY_ID ? null : this.catalogue.get(id).file;
      return file && !file.isRecording
        ? this.lanes.ofLog(file.path).run(SLOW_MS, name, ...input)
        : lane.run(QUICK_MS, name, ...input);
    });
  }

  private edit<Name extends 'addMark' | 'removeMark' | 'setTitle'>(
    id: RecordingId,
    name: Name,
    ...rest: Rest<Name>
  ) {
    return this.done(async () => {
      const entry = this.savedEntry(id, 'named');
      const { editable, fileName } = listedOf(entry);
      if (!editable)
        throw new Error(`${fileName} cannot be changed. Save a copy, and change that.`);
      const input = [entry.file.path, ...rest] as unknown[] as TaskInput<Name>;
      await this.lanes.files.run(QUICK_MS, name, ...input);
      await this.catalogue.refresh(entry);
    });
  }

  private async discard(path: string): Promise<void> {
    const { files } = this.lanes;
    await files.run(QUICK_MS, 'checkNotWritten', path);
    await this.host.trash(path).catch(() => files.run(QUICK_MS, 'deleteRecordingFile', path));
  }

  private done(work: () => unknown) {
    return outcomeOf(async () => {
      await work();
      return null;
    });
  }
}
