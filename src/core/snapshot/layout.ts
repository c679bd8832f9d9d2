import type { RecordedEvent } from '../../shared/events';
import type { MetricId } from '../../shared/metrics';
import type { Job } from '../../shared/processes';
import type { Overview } from './overview';

/** The elements of the exported page that its script looks for. */
export const ELEMENT_IDS = { data: 'data', summary: 'summary', root: 'root' };

/** How much of the recording's detail was kept. */
export interface Resolution {
  /** The usual length of a row. */
  rowMs: number;
  /** Rows hold several samples each. */
  folded: boolean;
  /** The same for minor metrics, where those are coarser and all figures are rounded. */
  minorRowMs: number | null;
  /** The end of the range, which is kept sample by sample whatever the rest is. */
  endingMs: number;
  /** Gaps and changes of job were too many to keep them all apart. */
  bridged: boolean;
}

export interface BlockEntry {
  length: number;
  folded: boolean;
  /** It holds only minor metrics, for the same time as the ordinary blocks. */
  minor: boolean;
}

/** A snapshot's bytes are this as one line of JSON, and then the store's blocks. */
export interface Header extends Overview {
  resolution: Resolution;
  columns: MetricId[];
  events: RecordedEvent[];
  /** Blocks number them from 1. */
  jobs: Job[];
  blocks: BlockEntry[];
}
