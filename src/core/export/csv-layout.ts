import type { Contents } from '../../shared/contents';
import type { RecordedEvent } from '../../shared/events';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { Job } from '../../shared/processes';

/** These come first, then one column for each metric, then `DETAILS_COLUMN`. */
export const LEADING_COLUMNS = ['time', 'elapsed', 'seconds', 'job', 'pid'] as const;
export const DETAILS_COLUMN = 'details';
/** pandas warns of mixed types where a column of text has a long empty stretch. */
export const NO_JOB = 'no job';

/** The JSON in a row's last cell: what is no figure, and is needed to read the file back. */
export interface Details {
  /** First row only. `span.from` is the time from which `elapsed` counts. */
  contents?: Contents;
  machine?: Machine;
  health?: HealthByCollector;
  /** Where it differs from the row before. It holds for later rows with this `pid`. */
  job?: Job;
  /** Those that no earlier row holds, up to this row's end. The last row takes the rest. */
  events?: RecordedEvent[];
}
