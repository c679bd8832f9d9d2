import type { Cause, Verdict } from '../../shared/report';
import { isProblem } from './judge';

const WINDOW_MS = 5000;
const LATEST_MS = 1900;
/** How long a challenger is watched before it is shown. Doubt is no news, so `unknown` waits longest. */
const TRIAL_MS = { first: 1900, healthy: 1900, problem: 2900, unknown: 5900 };
/** With no verdict yet to upset, a loss this large needs no trial. */
const PLAIN_LOSS = 0.45;
/** A verdict's figures are averaged since it began, up to this long, so that they settle. */
const STEADY_WINDOW_MS = 30_000;
const LEAST_LONG_VIEW_MS = 9000;
/**
 * A job that stalls now and then would swing the verdict for ever. Once it has swung back, a
 * challenger needs the longer window's support or a longer trial, until the challenges cease.
 */
const SWINGING = { trialMs: 15_000, rememberedMs: 120_000 };

export type Verdicts = [Verdict, ...Verdict[]];
/** Judges the time from this moment until now. */
export type JudgeSince = (from: number, incumbents: Cause[]) => Verdicts;

/** One job's verdict on the present, which holds until the evidence changes. */
export class SteadyVerdict {
  private shown: Verdicts | null = null;
  private heldSince: number;
  private challenge: { cause: Cause; since: number; unbrokenSince: number } | undefined;
  private readonly lastShownAt = new Map<Cause, number>();
  private swingingUntil = -Infinity;

  constructor(private readonly since: number) {
    this.heldSince = since;
  }

  update(judgeSince: JudgeSince, now: number): Verdicts | null {
    const incumbents = this.shown?.map(({ cause }) => cause) ?? [];
    const recent = judgeSince(now - WINDOW_MS, incumbents);
    const { cause } = recent[0];
    if (cause !== incumbents[0]) {
      if (!this.prevails(recent[0], judgeSince, now)) return this.shown;
      this.replaceWith(cause, now);
    }
    this.challenge = undefined;
    const from = Math.max(this.heldSince, now - STEADY_WINDOW_MS);
    const steady = judgeSince(from, [cause, ...incumbents.slice(1)]);
    this.shown = steady[0].cause === cause ? steady : recent;
    return this.shown;
  }

  private prevails(challenger: Verdict, judgeSince: JudgeSince, now: number): boolean {
    const { cause, lostShare } = challenger;
    const held = this.shown?.[0].cause;
    if (this.challenge?.cause !== cause) this.challenge = { cause, since: now, unbrokenSince: now };
    const triedMs = now - this.challenge.since;
    const wins = (from: number): boolean => judgeSince(from, [cause])[0].cause === cause;
    const problem = isProblem(challenger);
    const winsNow = wins(now - LATEST_MS / 2);
    if (!winsNow) this.challenge.unbrokenSince = now;
    // A hang has had its trial in the rule.
    if (cause === 'hang' || (held === 'hang' && cause !== 'unknown')) return true;
    if (!held && (!problem || (lostShare ?? 0) >= PLAIN_LOSS) && winsNow) return true;

    const longView =
      now - this.since >= LEAST_LONG_VIEW_MS &&
      judgeSince(now - STEADY_WINDOW_MS, held ? [held] : [])[0].cause === cause;
    if (now < this.swingingUntil) {
      this.swingingUntil = now + SWINGING.rememberedMs;
      if (!longView) return triedMs >= SWINGING.trialMs;
    }
    const kind = !held
      ? 'first'
      : problem
        ? 'problem'
        : cause === 'unknown'
          ? 'unknown'
          : 'healthy';
    if (triedMs < TRIAL_MS[kind]) return false;
    if (!problem) return true;
    // One brief stall stays in the window for a while, so a loss must outlast what first showed it.
    if (now - this.challenge.unbrokenSince >= TRIAL_MS[kind]) return true;
    const [latest] = judgeSince(now - LATEST_MS, [cause]);
    // A stall that comes and goes alternates with health. Anything else is a change under way.
    return longView && (latest.cause === cause || latest.severity === 'ok');
  }

  private replaceWith(cause: Cause, now: number): void {
    const held = this.shown?.[0].cause;
    if (!held) return;
    if (now - (this.lastShownAt.get(cause) ?? -Infinity) < STEADY_WINDOW_MS)
      this.swingingUntil = now + SWINGING.rememberedMs;
    this.lastShownAt.set(held, now);
    this.heldSince = Math.min(this.challenge?.since ?? now, now - LATEST_MS);
  }
}
