import type { RecordedEvent } from './events';
import type { MetricId } from './metrics';
import type { Job } from './processes';

/** One frame, or several folded together. Arrays are indexed by column; NaN is unknown. */
export interface Row {
  start: number;
  end: number;
  job: Job | null;
  mean: Float64Array;
  folded?: { min: Float64Array; max: Float64Array; knownMs: Float64Array };
}

/** A recording's content, in a form that can be sent between processes. */
export interface History {
  columns: MetricId[];
  rows: Row[];
  /** In time order. */
  events: RecordedEvent[];
}

/** A history with all its rows in one array, which crosses between processes as a single copy. */
export interface PackedHistory extends Omit<History, 'rows'> {
  jobs: Job[];
  numbers: Float64Array;
}
