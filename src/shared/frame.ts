import type { Values } from './metrics';
import type { Job } from './processes';

export const MIN_INTERVAL_MS = 100;
export const MAX_INTERVAL_MS = 10_000;
export const DEFAULT_INTERVAL_MS = 1000;
/** For work done each second whatever the interval. Timers run a little early or late. */
export const ABOUT_A_SECOND_MS = 900;

/** The machine over one interval. Time that no frame covers is a gap. */
export interface Frame {
  /** The end of the interval, in epoch milliseconds. */
  time: number;
  /** Its measured length. */
  elapsedMs: number;
  values: Values;
  /** The job that the `job.*` values describe. */
  job: Job | null;
}

/** In epoch milliseconds. */
export interface TimeRange {
  from: number;
  to: number;
}

export const ALL_TIME: TimeRange = { from: -Infinity, to: Infinity };
