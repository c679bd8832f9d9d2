import type { Reading } from './reading';

/** Ranks in step with each other print counts that differ by no more than this. */
const RANK_LAG_STEPS = 2;
/** A first jump this many times faster than the next is a checkpoint's count, not work. */
const RESUME_SPEED = 10;
const ARRIVAL_SLACK_MS = 250;

/** One bar or kind of log line, followed through its passes. It turns counts into steps. */
export class Counter {
  /** The highest count of this pass. */
  count: number;
  total: number | null;
  passes = 1;
  passStartMs: number;
  movedAtMs: number;
  /** Output was lost since its last reading. */
  mayHaveMissedEnd = false;
  private epoch: number | undefined;
  /** The steps that a reading has covered lately. */
  private stride = 0;
  private msPerStep = 0;
  private previousPass = 0;
  /** 1 for a log that starts at "step 0", which it prints after that step. */
  private readonly offset: number;
  private readonly logged: boolean;
  private hasMoved = false;
  private openingSeen: boolean;
  /** A first jump, kept back until the next shows whether the job resumed from a checkpoint. */
  private doubted: { steps: number; tookMs: number } | null = null;

  constructor(first: Reading, atMs: number) {
    this.logged = first.logged ?? false;
    this.offset = this.logged && first.count === 0 ? 1 : 0;
    this.openingSeen = !this.logged && (first.opening === true || first.count === 0);
    this.count = this.openingSeen ? first.count : 0;
    this.total = first.total;
    this.epoch = first.epoch;
    this.passStartMs = this.movedAtMs = atMs;
  }

  get finished(): boolean {
    return this.total !== null && this.count >= this.total;
  }

  /** The steps done since the reading before. */
  read(reading: Reading, atMs: number): number {
    const count = reading.count + this.offset;
    if (this.isFromEarlierPass(reading, atMs)) return 0;
    const unshown = this.startsAgain(reading, count) ? this.restart(reading, count, atMs) : 0;
    this.total = reading.total;
    this.mayHaveMissedEnd = false;
    const steps = count - this.count;
    if (steps <= 0) return unshown;

    const tookMs = atMs - this.movedAtMs;
    const mayBeResumed =
      !this.hasMoved &&
      steps > 1 &&
      !reading.fromZero &&
      !(this.openingSeen && count === this.total);
    [this.count, this.movedAtMs, this.hasMoved] = [count, atMs, true];
    this.stride = Math.max(steps, this.doubted ? 0 : Math.floor(this.stride * 0.9));
    this.msPerStep = tookMs / steps;
    if (!mayBeResumed) return unshown + this.settleDoubt(steps) + steps;
    this.doubted = { steps, tookMs };
    return 0;
  }

  /** tqdm with `leave=False` wipes its bar without drawing the last steps. Returns those. */
  clear(atMs: number): number {
    const left = (this.total ?? 0) - this.count;
    // It also wipes a bar to print above it, so the steps must have had their time.
    if (left <= 0 || left > 2 * this.stride || !this.hadTimeFor(left, atMs)) return 0;
    // Had a doubted jump been work, its pace would have held.
    if (this.doubted && this.hadTimeFor(4 * left, atMs)) return 0;
    const steps = left + (this.doubted?.steps ?? 0);
    [this.count, this.movedAtMs, this.doubted] = [this.count + left, atMs, null];
    return steps;
  }

  private settleDoubt(nextSteps: number): number {
    if (!this.doubted) return 0;
    const { steps, tookMs } = this.doubted;
    this.doubted = null;
    const wasWork =
      steps <= nextSteps * (this.logged ? 1 : 2) + 1 ||
      (this.openingSeen && steps * this.msPerStep <= tookMs * RESUME_SPEED);
    if (wasWork) return steps;
    // A resumed bar's first count includes the steps since it opened.
    const sinceOpening = Math.min(nextSteps, Math.round(tookMs / this.msPerStep));
    return this.openingSeen ? Math.max(1, sinceOpening) : 0;
  }

  private hadTimeFor(steps: number, atMs: number): boolean {
    return steps * this.msPerStep <= 1.5 * (atMs - this.movedAtMs);
  }

  private startsAgain({ epoch, opening, role }: Reading, count: number): boolean {
    if (epoch !== undefined && epoch !== this.epoch) return true;
    if (count >= this.count) return false;
    if (opening || role === 'evaluation') return true;
    if (count <= Math.max(this.offset, Number(this.finished))) return true;
    return count <= this.count / 2 && this.count - count > RANK_LAG_STEPS;
  }

  /** Returns the last steps of the old pass, where they were done but not shown. */
  private restart({ epoch, opening }: Reading, count: number, atMs: number): number {
    const left = Math.max(0, (this.total ?? 0) - this.count);
    const lost = this.mayHaveMissedEnd && this.hadTimeFor(left, atMs);
    const fellBetween = (this.logged || epoch !== undefined) && left <= 2 * this.stride;
    const unshown = !this.doubted && (lost || fellBetween) ? left : 0;
    this.previousPass = this.count;
    this.count = opening ? count : 0;
    this.epoch = epoch;
    this.passes++;
    this.passStartMs = this.movedAtMs = atMs;
    return unshown;
  }

  /** A slower rank can close its bar after a faster one has opened the next. */
  private isFromEarlierPass({ count, ageMs = 0 }: Reading, atMs: number): boolean {
    return (
      this.passes > 1 &&
      count - this.count > this.previousPass / 2 &&
      this.count < this.previousPass / 2 &&
      count >= this.previousPass &&
      ageMs > atMs - this.passStartMs + ARRIVAL_SLACK_MS
    );
  }
}
