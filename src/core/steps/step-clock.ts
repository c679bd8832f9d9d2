import type { Frame } from '../../shared/frame';
import type { Values } from '../../shared/metrics';

/** Readings that arrive this close together were held up on the way, and are timed as one. */
const BURST_MS = 5;
/** An evaluation bar counts as moving for twice its last interval, and at least this long. */
const MIN_MOVING_MS = 1000;
/** A recording joins frames whose times are this close, and the rate must fit the joined row. */
const CLOCK_SLACK_MS = 50;

interface Pause {
  /** When its bar opened. */
  fromMs: number;
  toMs: number;
  evaluating: boolean;
  goesOn: boolean;
}

const emptyTally = () => ({ steps: 0, timed: 0, sumMs: 0, squares: 0, maxMs: 0, evaluatingMs: 0 });

/** Times steps by their arrival, less pauses, and adds them up for each frame. */
export class StepClock {
  private tally = emptyTally();
  private started = false;
  /** `withdrawn`: frames have shown steps that were none, and the next must say so. */
  private shown: 'nothing' | 'steps' | 'withdrawn' = 'nothing';
  private lastStepMs: number | null = null;
  /** `tookMs` is NaN for steps whose start was not seen. */
  private burst: { atMs: number; steps: number; tookMs: number } | null = null;
  private pausedMs = 0;
  private pausedToMs = -Infinity;
  private evaluatingToMs = -Infinity;
  private settledToMs = -Infinity;
  private lastFrameMs = -Infinity;

  addSteps(steps: number, atMs: number): void {
    this.settleEvaluation(atMs);
    this.evaluatingToMs = -Infinity;
    const sinceMs = atMs - (this.lastStepMs ?? NaN);
    // A clock that was set back leaves the time unknown.
    const tookMs = sinceMs < 0 ? NaN : Math.max(0, sinceMs - this.pausedMs);
    if (this.burst && Math.abs(atMs - this.burst.atMs) > BURST_MS) this.endBurst();
    this.burst ??= { atMs, steps: 0, tookMs: 0 };
    this.burst.steps += steps;
    this.burst.tookMs += tookMs;
    this.tally.steps += steps;
    [this.started, this.lastStepMs, this.pausedMs] = [true, atMs, 0];
  }

  /** For when another counter takes over: the time up to its first steps is not theirs. */
  forgetLastStep(): void {
    this.endBurst();
    this.lastStepMs = null;
  }

  /** For when all that was counted turns out to have been preparation. */
  withdrawSteps(): void {
    this.forgetLastStep();
    this.tally = emptyTally();
    if (this.shown === 'steps') this.shown = 'withdrawn';
  }

  addPause({ fromMs, toMs, evaluating, goesOn }: Pause): void {
    // A bar that steps are done beside, such as an upload's, holds nothing up.
    if (fromMs < (this.lastStepMs ?? -Infinity)) return;
    const addedMs = Math.max(0, toMs - Math.max(fromMs, this.pausedToMs));
    this.pausedMs += addedMs;
    this.pausedToMs = toMs;
    if (!evaluating) return;
    this.settleEvaluation(toMs - addedMs);
    this.evaluatingToMs = toMs + (goesOn ? Math.max(MIN_MOVING_MS, 2 * addedMs) : 0);
  }

  take({ time, elapsedMs }: Frame): Values {
    if (this.shown === 'withdrawn') {
      // As before the first step. The true steps so far go into the next frame.
      [this.shown, this.lastFrameMs] = ['nothing', time];
      return { 'job.evaluating': 0 };
    }
    this.endBurst();
    this.settleEvaluation(time);
    const { steps, timed, sumMs, squares, maxMs, evaluatingMs } = this.tally;
    const wallMs = time - this.lastFrameMs;
    const spanMs =
      wallMs > 0 && Math.abs(wallMs - elapsedMs) <= CLOCK_SLACK_MS ? wallMs : elapsedMs;
    [this.tally, this.lastFrameMs, this.settledToMs] = [emptyTally(), time, time];

    const evaluating = { 'job.evaluating': Math.min(100, (100 * evaluatingMs) / spanMs) };
    if (!this.started) return evaluatingMs > 0 ? evaluating : {};
    this.shown = 'steps';
    const perSecond = (amount: number): number => (amount * 1000) / spanMs;
    const meanMs = sumMs / timed;
    return {
      ...evaluating,
      'job.steps': perSecond(steps),
      ...(timed > 0 && {
        'job.stepTime': meanMs,
        'job.stepTimeSpread': Math.sqrt(Math.max(0, squares / timed - meanMs ** 2)),
        'job.stepTimeMax': maxMs,
        'job.stepsTimed': perSecond(timed),
        'job.stepTimeSum': perSecond(sumMs / 1e3),
        'job.stepTimeSquares': perSecond(squares / 1e6),
      }),
    };
  }

  private endBurst(): void {
    const { steps = 0, tookMs = NaN } = this.burst ?? {};
    this.burst = null;
    if (!(tookMs > 0)) return;
    this.tally.timed += steps;
    this.tally.sumMs += tookMs;
    this.tally.squares += tookMs ** 2 / steps;
    this.tally.maxMs = Math.max(this.tally.maxMs, tookMs / steps);
  }

  private settleEvaluation(toMs: number): void {
    const movingMs = Math.min(toMs, this.evaluatingToMs) - this.settledToMs;
    if (movingMs > 0) this.tally.evaluatingMs += movingMs;
    this.settledToMs = Math.max(this.settledToMs, toMs);
  }
}
