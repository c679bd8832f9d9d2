/** The two clocks drift a little, and are not read at quite the same moment. */
const STEP_MS = 250;
/** A frame this late was not merely slow: the process or the whole machine was stopped. */
const LATE = { intervals: 2, plusMs: 3000 };

export interface Instant {
  /** Epoch time, which people and NTP can set. */
  wallMs: number;
  /** Never set, and on Linux it stands still during a suspend. */
  monotonicMs: number;
}

export function now(): Instant {
  return { wallMs: Date.now(), monotonicMs: performance.now() };
}

/** False across a suspend or a change of the clock, where rates would mean nothing. */
export function isContinuous(before: Instant, after: Instant, intervalMs: number): boolean {
  const elapsedMs = after.monotonicMs - before.monotonicMs;
  const stepMs = Math.abs(after.wallMs - before.wallMs - elapsedMs);
  return stepMs <= STEP_MS && elapsedMs <= intervalMs * LATE.intervals + LATE.plusMs;
}
