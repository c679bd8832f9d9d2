import type { Outcome } from '../shared/api';

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A request that threw, as an outcome that can be shown like any other refusal. */
export function refusalOf(error: unknown): Outcome<never> {
  return { ok: false, reason: reasonOf(error) };
}

/** The other way round: a refusal is thrown. */
export function accepted<Value>(outcome: Outcome<Value>): Value {
  if (!outcome.ok) throw new Error(outcome.reason);
  return outcome.value;
}
