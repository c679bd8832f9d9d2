import { isSameProcess, type Job } from '../../shared/processes';
import type { Cause, Verdict } from '../../shared/report';
import type { Recording } from '../recording/recording';
import { diagnose } from './diagnose';

const LEAST_EVIDENCE_MS = 1900;
const WINDOW_MS = 6000;
/** Another cause has to win for this long before it is shown. */
const DWELL_MS = 1900;
/** A verdict's figures are averaged since it began, up to this long, so that they settle. */
const STEADY_WINDOW_MS = 30_000;
const REFRESH_MS = 900;

/** The verdict on the present, which holds until the evidence changes. */
export class LiveVerdict {
  private verdict: Verdict | null = null;
  private job: Job | null = null;
  /** When the watch of this job, or of no job, began. */
  private watchedSince: number | undefined;
  private heldSince = 0;
  private challengedSince: number | undefined;
  private judgedAt = -Infinity;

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
      this.judgedAt = -Infinity;
    }
    const { watchedSince } = this;
    if (now - watchedSince < LEAST_EVIDENCE_MS || now - this.judgedAt < REFRESH_MS)
      return this.verdict;
    this.judgedAt = now;

    const held = this.verdict?.cause ?? null;
    const judge = (from: number, incumbent: Cause | null): Verdict =>
      diagnose(recording, { from: Math.max(from, watchedSince), to: now }, incumbent);
    const recent = judge(now - WINDOW_MS, held);
    if (held !== null && recent.cause !== held) {
      this.challengedSince ??= latest.start;
      if (now - this.challengedSince < DWELL_MS) return this.verdict;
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
