import { setTimeout as sleep } from 'node:timers/promises';

/** systeminformation repeats an answer for 500 ms after giving it. */
const CACHE_MS = 520;

export interface Timed<Value> {
  value: Value;
  /** Monotonic time of the answer. */
  atMs: number;
}

/**
 * Wraps a systeminformation call so that calls take turns and wait out its cache.
 * An old counter under a new time would read as a stall, and then as a spike.
 */
export function fresh<Value>(
  call: () => Promise<Value>,
  closed: AbortSignal,
): () => Promise<Timed<Value>> {
  let answeredMs = -Infinity;
  let previous: Promise<unknown> = Promise.resolve();

  async function ask(): Promise<Timed<Value>> {
    const waitMs = Math.max(0, answeredMs + CACHE_MS - performance.now());
    await sleep(waitMs, undefined, { signal: closed });
    const value = await call();
    answeredMs = performance.now();
    return { value, atMs: answeredMs };
  }

  return () => (previous = previous.then(ask, ask));
}
