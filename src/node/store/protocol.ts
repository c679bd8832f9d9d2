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
  inode: bigint;
  run: number;
}

export interface WriteRequest extends Destination {
  entries: Entry[];
  /** No more will follow. */
  last: boolean;
}

export interface WriteReply {
  last: boolean;
  /** Why the entries were not stored. */
  fault: string | null;
}
