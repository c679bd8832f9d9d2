import { Counter } from './counter';
import type { Hint, Reading } from './reading';
import type { StepClock } from './step-clock';

/** Past this many, the counter that was shown longest ago is forgotten. */
const MAX_COUNTERS = 32;

interface Tracked {
  counter: Counter;
  /** Its latest reading. */
  reading: Reading;
  /** Known to be training, by its label or by the job's log. */
  sure: boolean;
  /** Orders the starts of passes: an inner bar starts after its outer one. */
  order: number;
  firstSeenMs: number;
  /** Another counter has run inside this one since it last moved. */
  enclosing: boolean;
  /** Its last move, if that was taken for an epoch. */
  outerSteps: number;
}

const mayBeTraining = ({ role }: Reading): boolean => role === 'training' || role === 'unsure';

/** Decides which of the job's counters counts its steps, and tells the clock. */
export class Tracker {
  private readonly counters = new Map<string, Tracked>();
  private training: Tracked | null = null;
  private latest: Tracked | null = null;
  /** The bar that held training up last. */
  private pausing: Tracked | null = null;
  private starts = 0;
  /** How many counters have added to the steps that stand. */
  private contributors = 0;

  constructor(private readonly clock: StepClock) {}

  read(reading: Reading, atMs: number): void {
    if (reading.role === 'ignored') return;
    const tracked = this.find(reading, atMs);
    const { counter } = tracked;
    const { passes, count } = counter;
    const steps = counter.read(reading, atMs);
    const restarted = counter.passes > passes;
    if (restarted) Object.assign(tracked, { order: ++this.starts, enclosing: false });
    tracked.reading = reading;
    tracked.sure ||= reading.role === 'training';
    this.latest = tracked;

    if (mayBeTraining(reading)) {
      this.markOuterBars(tracked);
      // An evaluation that hides its bar before drawing the end lasts until the next epoch opens.
      const opensEpoch = restarted && tracked === this.training && counter.count === 0;
      if (opensEpoch && this.pausing?.counter.finished === false) this.pause(this.pausing, atMs);
      if (steps > 0) this.moved(tracked, steps, atMs);
    } else if (restarted || counter.count > count || atMs === counter.passStartMs) {
      this.pause(tracked, atMs);
    }
  }

  hint(hint: Hint, atMs: number): void {
    const { training, latest } = this;
    if (hint === 'lost') {
      if (training) training.counter.mayHaveMissedEnd = true;
    } else if (hint === 'cleared') {
      if (latest) this.clear(latest, atMs);
    } else if (training && hint === 'was-training') {
      training.sure = true;
    } else if (training && !training.sure && training.counter.finished && training === latest) {
      this.training = null;
    }
  }

  private clear(tracked: Tracked, atMs: number): void {
    this.latest = null;
    // After a pause, the time that has passed says nothing of steps.
    if ((this.pausing?.counter.movedAtMs ?? -Infinity) > tracked.counter.movedAtMs) return;
    const steps = tracked.counter.clear(atMs);
    if (steps > 0) this.moved(tracked, steps, atMs);
  }

  private find(reading: Reading, atMs: number): Tracked {
    const key = `${mayBeTraining(reading) || reading.role} ${reading.name} ${reading.total}`;
    const tracked = this.renamed(reading) ??
      this.counters.get(key) ?? {
        counter: new Counter(reading, atMs),
        reading,
        sure: false,
        order: ++this.starts,
        firstSeenMs: atMs,
        enclosing: false,
        outerSteps: 0,
      };
    this.counters.delete(key);
    this.counters.set(key, tracked);
    if (this.counters.size > MAX_COUNTERS) {
      this.counters.delete(this.counters.keys().next().value as string);
    }
    return tracked;
  }

  /** The latest bar, if it goes on under a new label, or has just lost or found its total. */
  private renamed(reading: Reading): Tracked | null {
    if (!this.latest || reading.logged || reading.count === 0) return null;
    const { reading: before, counter } = this.latest;
    if (before.logged || reading.count < counter.count) return null;
    if (mayBeTraining(reading) !== mayBeTraining(before)) return null;
    const goesOn =
      reading.total === before.total
        ? !counter.finished
        : reading.name === before.name &&
          (before.total === null
            ? reading.count === reading.total
            : reading.total === null && reading.count > before.total);
    return goesOn ? this.latest : null;
  }

  private markOuterBars(inner: Tracked): void {
    for (const outer of this.counters.values()) {
      const startedBefore = inner.reading.logged === true || outer.order < inner.order;
      if (startedBefore && !outer.reading.logged && !outer.counter.finished) outer.enclosing = true;
    }
  }

  private moved(tracked: Tracked, steps: number, atMs: number): void {
    const { enclosing, outerSteps } = tracked;
    tracked.enclosing = false;
    tracked.outerSteps = 0;
    if (tracked === this.training) {
      this.clock.addSteps(steps, atMs);
    } else if (!mayBeTraining(tracked.reading)) {
      this.pause(tracked, atMs);
    } else if (enclosing) {
      tracked.outerSteps = steps;
    } else if (outerSteps > 0 || this.takesOver(tracked, atMs)) {
      // A bar that moves again with nothing inside it was not counting epochs after all.
      if (!tracked.sure || !this.training?.sure) this.clock.forgetLastStep();
      if (this.wasPreparationFor(tracked)) this.clock.withdrawSteps();
      else this.contributors++;
      this.training = tracked;
      this.clock.addSteps(outerSteps + steps, atMs);
    } else if (!tracked.reading.logged) {
      this.pause(tracked, atMs);
    }
  }

  /** All steps so far came from one pass of an unlabelled bar, which was over before this began. */
  private wasPreparationFor({ firstSeenMs }: Tracked): boolean {
    if (!this.training || this.contributors > 1) return false;
    const { sure, reading, counter } = this.training;
    return !sure && !reading.logged && counter.passes === 1 && counter.movedAtMs <= firstSeenMs;
  }

  private takesOver({ sure, reading }: Tracked, atMs: number): boolean {
    if (!this.training) return true;
    const { counter, reading: held } = this.training;
    if (sure) return !reading.logged || !this.training.sure || held.logged === true;
    // An unlabelled bar that ran only once may have been preparation. Training is the longer.
    const isOver = counter.finished || counter.total === null;
    if (this.training.sure || counter.passes > 1 || !isOver) return false;
    if (counter.finished && (reading.logged || (reading.total ?? 0) > counter.count)) return true;
    return !held.logged && atMs - counter.movedAtMs > counter.movedAtMs - counter.passStartMs;
  }

  private pause(tracked: Tracked, atMs: number): void {
    const { counter, reading } = tracked;
    this.pausing = tracked;
    // Where evaluation shows no opening, it began as the epoch ended.
    const unopened = counter.passStartMs === atMs && counter.count > 0;
    const epochEnd = unopened && this.training?.counter.finished ? this.training.counter : null;
    this.clock.addPause({
      fromMs: epochEnd?.movedAtMs ?? counter.passStartMs,
      toMs: atMs,
      evaluating: reading.role !== 'other',
      goesOn: !counter.finished,
    });
  }
}
