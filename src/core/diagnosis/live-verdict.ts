import { ABOUT_A_SECOND_MS } from '../../shared/frame';
import { isSameProcess, type Job } from '../../shared/processes';
import type { Cause, Verdict } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { judge as diagnose } from './diagnose';

const LEAST_EVIDENCE_MS = 1900;
const WINDOW_MS = 5000;
/** Another cause has to win for this long before it is shown. */
const DWELL_MS = 1900;
/** A verdict's figures are averaged since it began, up to this long, so that they settle. */
const STEADY_WINDOW_MS = 30_000;
/**
 * A job that stalls periodically would swing the verdict for ever. Once it has swung back, a
 * challenger needs the longer window's support or a longer dwell, until the challenges cease.
 */
const SWINGING = { dwellMs: 15_000, rememberedMs: 120_000 };

/** The verdict on the present, which holds until the evidence changes. */
export class LiveVerdict {
  private verdict: Verdict | null = null;
  private job: Job | null = null;
  /** When the watch of this job, or of no job, began. */
  private watchedSince: number | undefined;
  private heldSince = 0;
  private challengedSince: number | undefined;
  private judgedAt = -Infinity;
  private lastShownAt = new Map<Cause, number>();
  private swingingUntil = -Infinity;

  /** Returns the same object while there is nothing new to say. */
  update(recording: Recording): Verdict | null {
    const latest = recording.rowAt(recording.span?.to ?? 0);
    if (!latest) return null;
    const now = latest.end;
    if (
      this.watchedSince === undefined ||
      !isSameProcess(latest.job, this.job) ||
      now < this.judgedAt
    ) {
      this.job = latest.job;
      this.watchedSince = latest.start;
      this.verdict = null;
      this.judgedAt = this.swingingUntil = -Infinity;
      this.lastShownAt.clear();
    }
    const { watchedSince } = this;
    if (now - watchedSince < LEAST_EVIDENCE_MS || now - this.judgedAt < ABOUT_A_SECOND_MS)
      return this.verdict;
    this.judgedAt = now;

    const held = this.verdict?.cause ?? null;
    const judge = (from: number, incumbent: Cause | null): Verdict =>
      diagnose(recording, { from: Math.max(from, watchedSince), to: now }, incumbent);
    const recent = judge(now - WINDOW_MS, held);
    if (held !== null && recent.cause !== held) {
      this.challengedSince ??= latest.start;
      const swinging = now < this.swingingUntil;
      if (swinging) this.swingingUntil = now + SWINGING.rememberedMs;
      const doubted = swinging && judge(now - STEADY_WINDOW_MS, held).cause !== recent.cause;
      if (now - this.challengedSince < (doubted ? SWINGING.dwellMs : DWELL_MS)) return this.verdict;
      const swungBack = now - (this.lastShownAt.get(recent.cause) ?? -Infinity) < STEADY_WINDOW_MS;
      if (swungBack) this.swingingUntil = now + SWINGING.rememberedMs;
      this.lastShownAt.set(held, now);
    }
    if (recent.cause !== held)
      this.heldSince = held === null ? watchedSince : (this.challengedSince ?? now);
    this.challengedSince = undefined;

    const steady = judge(Math.max(this.heldSince, now - STEADY_WINDOW_MS), recent.cause);
    const next = steady.cause === recent.cause ? steady : recent;
    if (JSON.stringify(next) !== JSON.stringify(this.verdict)) this.verdict = next;
    return this.verdict;
  }
}
