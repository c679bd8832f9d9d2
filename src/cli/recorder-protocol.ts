import type { JobExit } from '../node/relay/job';
import type { CopiedOutput } from '../node/relay/output-copy';
import type { Figures } from '../shared/comparison';
import type { Report } from '../shared/report';

export interface RecorderSettings {
  intervalMs: number;
  dataPath?: string;
  out?: string;
  stepPattern?: RegExp;
  /** `out` holds the earlier runs of this series. */
  append?: true;
}

export interface StartedJob {
  pid: number;
  command: string[];
}

export interface RunEnd extends JobExit {
  interruptedBy?: string;
}

export interface Judged {
  report: Report;
  figures: Figures;
  /** Why the run does not count in a comparison, as a clause. */
  excluded: string | null;
}

export type RecorderRequest =
  | { type: 'record'; settings: RecorderSettings; job: StartedJob }
  | { type: 'output'; output: CopiedOutput[] }
  /** The last sample cannot wait until it is known whether the job was interrupted. */
  | { type: 'exited'; exit: JobExit }
  | { type: 'end'; exit: RunEnd }
  /** To a new recorder: report from the file that a dead one has left. */
  | { type: 'salvage'; path: string; job: StartedJob; exit: RunEnd };

export type RecorderReply =
  | { type: 'opened'; path: string }
  /** Asks for one batch of output, not before this time. So a recorder that is behind gets none. */
  | { type: 'want-output'; atMs: number }
  | { type: 'report'; judged: Judged; fault: string | null };
