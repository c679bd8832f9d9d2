import type { Outcome } from '../shared/api';

/** A request that threw, as an outcome that can be shown like any other refusal. */
export function refusalOf(error: unknown): Outcome<never> {
  return { ok: false, reason: error instanceof Error ? error.message : String(error) };
}
