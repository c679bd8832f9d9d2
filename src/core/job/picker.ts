import type { GpuAttribution } from '../gpu/attribute';
import type { TrackedProcess } from '../processes/table';
import { compareKind, describeCandidate, NEGLIGIBLE_ACTIVITY, type Candidate } from './candidates';

/** In cores. A starved Python job does little; any other program has to be plainly busy. */
const ENOUGH_ACTIVITY = { interpreter: 0.08, other: 0.45 };
/** A job may pause, to save or to download, without losing its place to a lesser one. */
const PAUSE_ALLOWED_MS = 15_000;
const RELEASE_AFTER_MS = 120_000;
const CHALLENGE_MS = 5000;

function qualifies({ gpu, interpreter, activity }: Candidate): boolean {
  return gpu || activity >= ENOUGH_ACTIVITY[interpreter ? 'interpreter' : 'other'];
}

/** Picks the likely job, and stays with it until another is clearly likelier. */
export class JobPicker {
  private current: TrackedProcess | undefined;
  private activeAtMs = 0;
  private challenge: { root: TrackedProcess; sinceMs: number } | undefined;

  pick(
    candidates: readonly Candidate[],
    gpu: GpuAttribution | null,
    isAlive: (process: TrackedProcess) => boolean,
    nowMs: number,
  ): TrackedProcess | undefined {
    const best = candidates.find(qualifies);
    const held =
      this.current && isAlive(this.current) ? describeCandidate(this.current, gpu) : undefined;
    if (held && held.activity >= NEGLIGIBLE_ACTIVITY) this.activeAtMs = nowMs;
    const idleMs = nowMs - this.activeAtMs;

    if (!held || (best && this.displaces(best, held, idleMs, nowMs))) {
      this.current = best?.root;
      this.activeAtMs = nowMs;
      this.challenge = undefined;
    } else if (idleMs >= RELEASE_AFTER_MS && !held.gpu && !held.framework) {
      this.current = undefined;
    }
    return this.current;
  }

  private displaces(best: Candidate, held: Candidate, idleMs: number, nowMs: number): boolean {
    const kind = compareKind(best, held);
    // A launcher is recognised only once its command line has been read.
    if (kind < 0 || held.root.ancestors().includes(best.root)) return true;
    const busier =
      best.root !== held.root && best.activity > 2 * Math.max(held.activity, NEGLIGIBLE_ACTIVITY);
    if (!busier) this.challenge = undefined;
    else if (this.challenge?.root !== best.root)
      this.challenge = { root: best.root, sinceMs: nowMs };
    if (!this.challenge) return false;
    if (kind > 0) return idleMs >= PAUSE_ALLOWED_MS;
    return idleMs > 0 || nowMs - this.challenge.sinceMs >= CHALLENGE_MS;
  }
}
