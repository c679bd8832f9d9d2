/** A quota's period, or as long as a busy machine may keep the sampler from the counters. */
const SKEW_SECONDS = 0.1;
/** User and system time are each counted in hundredths of a second. */
const ROUNDING_SECONDS = 0.02;

/**
 * CPU time is counted in ticks, and read a moment after its frame is timed, so a frame can hold
 * more than its cores could do: in a short one, a quarter more. That surplus is the next frame's.
 */
export class CpuCeiling {
  private owedSeconds = 0;
  private lastMs: number | undefined;

  /** The cores to state for the frame that ends now. */
  settle(cores: number, allowed: number, processes: number, nowMs: number): number {
    const seconds = (nowMs - (this.lastMs ?? nowMs - SKEW_SECONDS * 1000)) / 1000;
    this.lastMs = nowMs;
    if (seconds <= 0) return cores;
    const used = cores + this.owedSeconds / seconds;
    const surplusSeconds = (used - allowed) * seconds;
    // More than timing explains is real: workers may have cores that the trainer has not.
    const isSkew =
      surplusSeconds > 0 && surplusSeconds <= allowed * SKEW_SECONDS + processes * ROUNDING_SECONDS;
    this.owedSeconds = isSkew ? surplusSeconds : 0;
    return isSkew ? allowed : used;
  }
}
