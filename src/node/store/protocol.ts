import type { LiveState, Update } from '../../shared/api';

/** What is stored of one update. */
export interface Entry extends Pick<Update, 'frame' | 'events' | 'jobProcesses'> {
  /** Counts up from 1, so that an entry which is sent again is stored once. */
  number: number;
  /** When it came, in epoch milliseconds. */
  time: number;
  machine?: LiveState['machine'];
  health?: LiveState['health'];
}

export interface Destination {
  path: string;
  /** Tells our file from another that has since taken its name. */
  inode: bigint | undefined;
  run: number;
}

export interface HistoryDestination {
  path: string;
  capBytes: number;
  /** Names this launch of the app, whose entries count from 1 again. */
  sitting: string;
  /** Empty the history before storing the entries. */
  clear: boolean;
}

export interface WriteRequest {
  destination: Destination | HistoryDestination;
  entries: Entry[];
  /** No more will follow. */
  last: boolean;
}

export interface WriteOutcome {
  /** Why the history was left alone. The entries are not wanted again. */
  refusal?: string;
  /** What became of the history, although the entries were stored. */
  notice?: string;
  /** There is more to prune. */
  more?: boolean;
}

export interface WriteReply extends WriteOutcome {
  last: boolean;
  /** Why the entries were not stored. */
  fault: string | null;
}
