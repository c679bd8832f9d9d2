import type { Outcome } from '../../shared/api';

export async function outcomeOf<Value>(work: () => Value): Promise<Outcome<Awaited<Value>>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, reason: (error as Error).message };
  }
}
