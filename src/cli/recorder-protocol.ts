import type { JobExit } from '../node/relay/job';
import type { CopiedOutput } from '../node/relay/output-copy';
import type { Report } from '../shared/report';

export interface RecorderSettings {
  intervalMs: number;
  dataPath?: string;
  out?: string;
  stepPattern?: RegExp;
}

export interface StartedJob {
  pid: number;
  command: string[];
}

export type RecorderRequest =
  | { type: 'record'; settings: RecorderSettings; job: StartedJob }
  | { type: 'output'; output: CopiedOutput[] }
  | { type: 'end'; exit: JobExit }
  /** To a new recorder: report from the file that a dead one has left. */
  | { type: 'salvage'; path: string; job: StartedJob; exit: JobExit };

export type RecorderReply =
  | { type: 'opened'; path: string }
  /** Asks for one batch of output, not before this time. So a recorder that is behind gets none. */
  | { type: 'want-output'; atMs: number }
  | { type: 'report'; report: Report; fault: string | null };
