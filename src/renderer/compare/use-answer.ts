import { useEffect, useState } from 'react';
import type { Outcome } from '../../shared/api';
import { refusalOf } from '../refusal';

export type Ask<Value> = (signal: AbortSignal) => Promise<Outcome<Value>>;

/** The answer to the latest `ask`, which must be memoised; null while it is on its way. */
export function useAnswer<Value>(ask: Ask<Value>): Outcome<Value> | null {
  const [latest, setLatest] = useState<{ ask: Ask<Value>; answer: Outcome<Value> } | null>(null);
  useEffect(() => {
    const asking = new AbortController();
    void ask(asking.signal)
      .catch(refusalOf)
      .then((answer) => asking.signal.aborted || setLatest({ ask, answer }));
    return () => asking.abort();
  }, [ask]);
  return latest?.ask === ask ? latest.answer : null;
}
