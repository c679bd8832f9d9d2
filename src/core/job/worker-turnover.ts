/** A training thread that has run for less than this between two glimpses is in the same wait. */
const SAME_WAIT_SECONDS = 0.0003;
/** The training thread runs for a moment between starting a worker and waiting for it. */
const GLIMPSES_UNTIL_FIRST_WAIT = 2;

export interface TurnoverGlimpse {
  waiting: boolean;
  /** The training thread's CPU time so far. */
  ranSeconds: number | null;
  started: boolean;
  ended: boolean;
}

/** Picks out the waits that restarting workers causes: for the old to end, and for a first batch. */
export class WorkerTurnover {
  private ranSeconds: number | null = null;
  private glimpsesInWait = 0;
  private glimpsesSinceStart = Infinity;
  private awaitingFirstBatch = false;

  /** Returns how many of the latest glimpses, this one included, have turned out to be such waits. */
  glimpse({ waiting, ranSeconds, started, ended }: TurnoverGlimpse): number {
    const sameWait =
      waiting &&
      ranSeconds !== null &&
      ranSeconds - (this.ranSeconds ?? -Infinity) < SAME_WAIT_SECONDS;
    const awaitedTheEnd = ended ? this.glimpsesInWait : 0;
    this.ranSeconds = ranSeconds;
    this.glimpsesSinceStart = started ? 0 : this.glimpsesSinceStart + 1;

    const first = waiting && this.glimpsesSinceStart < GLIMPSES_UNTIL_FIRST_WAIT;
    if (first) this.glimpsesSinceStart = Infinity;
    this.awaitingFirstBatch = first || (this.awaitingFirstBatch && sameWait);
    const earlier = sameWait && !ended ? this.glimpsesInWait : 0;
    this.glimpsesInWait = waiting && !this.awaitingFirstBatch ? earlier + 1 : 0;
    return awaitedTheEnd + Number(this.awaitingFirstBatch);
  }
}
