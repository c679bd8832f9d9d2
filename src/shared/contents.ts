import type { TimeRange } from './frame';
import type { Report } from './report';

/** One start of a job under `run`, or one sitting of `record`. Runs follow each other in time. */
export interface Run {
  /** Null where it holds no sample. */
  span: TimeRange | null;
  /** With secrets masked. Null unless Stallwatch started the job. */
  command: string[] | null;
  /** Of the job that ran longest. */
  jobName: string | null;
  exit: Report['exit'];
  /** From the job's start to its end, where its parent saw both. */
  wallSeconds: number | null;
  /** The signal that asked `run` to stop before the job had ended, whatever its exit. */
  interruptedBy?: string;
  /** False while it is being written, and for good if its recorder was killed. */
  closed: boolean;
}

/** What a recording or a log holds, short of its figures. */
export interface Contents {
  /** The name that the user has given it. */
  title: string | null;
  hostname: string;
  /** Of all its runs; null where it holds no sample. */
  span: TimeRange | null;
  runs: Run[];
  /** `elapsed`: the time of day is unknown. `order`: so is the time between samples. */
  times: 'clock' | 'elapsed' | 'order';
  /** What was assumed or passed over in reading it, and what it cannot show, as sentences. */
  notes: string[];
  /** Set where samples are readings of a moment: each counts for this long in a mean. */
  readingMs?: number;
  /** Set for an imported log. */
  log?: NonNullable<Report['source']>['log'];
}
