import type { Outcome } from './api';
import type { Comparison } from './comparison';
import type { Contents } from './contents';
import type { TimeRange } from './frame';
import type { PackedHistory } from './history';
import type { HealthByCollector, Machine } from './machine';
import type { MetricId } from './metrics';
import type { ProcessesAt } from './processes';
import type { Report } from './report';

/** Stands for a file that the engine has listed or the user has chosen. The page never sends a path. */
export type RecordingId = string;

/** This machine's past: the rolling history, and the samples that are not yet in it. */
export const HISTORY_ID: RecordingId = 'history';

export const EXPORT_FORMATS = ['html', 'md', 'json', 'csv', 'trace.json', 'stall'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** What the user may have to say about a log. */
export interface ImportHints {
  /** As `--columns` takes it. */
  columns?: string;
  /** The time between samples, for a log without times. */
  intervalMs?: number;
}

/** Asks the user to name a log's columns. */
export interface ColumnsQuestion {
  /** The log's first rows. */
  rows: string[][];
  /** For each column, the likeliest of `choices`. */
  guess: string[];
  choices: { name: string; label: string }[];
}

export interface Listed {
  id: RecordingId;
  /** `saved` is in the data folder. `outside` was opened from elsewhere, and is never deleted by us. */
  place: 'saved' | 'outside' | 'sample';
  fileName: string;
  bytes: number;
  /** It is a `.stall` file that can take a name and marks. */
  editable: boolean;
  /** Or why it cannot be read. */
  contents: Outcome<Contents>;
  /** Set where naming its columns would let it be read. */
  question?: ColumnsQuestion;
}

export interface HistoryStatus {
  /** All that `HISTORY_ID` covers, on disk or in memory; null while there is nothing. */
  span: TimeRange | null;
  /** On disk. */
  bytes: number;
  /** The data folder, which holds the history and the saved recordings. */
  folder: string;
  /** False in a window that keeps none: one with `--root`, or a second one. */
  kept: boolean;
  /** Why it is not being saved just now, as a sentence. */
  fault: string | null;
}

export interface Outline {
  history: PackedHistory;
  machine: Machine;
  health: HealthByCollector;
}

export interface Excerpted {
  id: RecordingId;
  range: TimeRange;
}

export interface OutlineWanted extends Excerpted {
  maxRows: number;
  /** Others may be left out. */
  metrics?: MetricId[];
}

export interface MarkAt {
  id: RecordingId;
  time: number;
  text: string;
}

export const MAX_LABEL_LENGTH = 200;

/** What the window may ask about recordings. Each that takes an id takes `HISTORY_ID` too, unless it says otherwise. */
export interface LibraryRequests {
  /** Newest first, with the sample last. `fault` says why the folder's own may be missing. */
  listRecordings(): Promise<
    Outcome<{ folder: string; recordings: Listed[]; fault: string | null }>
  >;
  /** Lets the user choose files, and lists them from then on. */
  pickRecordings(): Promise<Listed[]>;
  /** Looks at a file afresh. Hints are kept for later requests. Not for the history. */
  describeRecording(what: { id: RecordingId; hints?: ImportHints }): Promise<Outcome<Listed>>;
  historyStatus(): Promise<HistoryStatus>;
  outlineRecording(what: OutlineWanted): Promise<Outcome<Outline>>;
  reportOnRecording(what: Excerpted): Promise<Outcome<Report>>;
  processesAt(what: { id: RecordingId; time: number }): Promise<Outcome<ProcessesAt | null>>;
  addMark(mark: MarkAt): Promise<Outcome<null>>;
  removeMark(mark: MarkAt): Promise<Outcome<null>>;
  /** Not for the history. An empty title takes the name away. */
  nameRecording(what: { id: RecordingId; title: string }): Promise<Outcome<null>>;
  /** Moves a saved one to the trash, or deletes it where there is none; takes an outside one off the list, and empties the history. */
  removeRecording(id: RecordingId): Promise<Outcome<null>>;
  revealRecording(id: RecordingId): Promise<void>;
  /** Copies a range into a new recording in the data folder. */
  saveRecording(what: Excerpted & { title: string }): Promise<Outcome<Listed>>;
  /** Writes a new file in the downloads folder, which `revealSnapshot` then shows. */
  exportRecording(
    what: Excerpted & { format: ExportFormat },
  ): Promise<Outcome<{ folder: string; files: string[] }>>;
  /** Puts the Markdown export on the clipboard. */
  copyRecording(what: Excerpted): Promise<Outcome<null>>;
  compareRecordings(sides: {
    before: RecordingId[];
    after: RecordingId[];
  }): Promise<Outcome<Comparison>>;
}
