import { useLayoutEffect } from 'react';
import { describeMetric, type MetricId } from '../../shared/metrics';

/**
 * The metrics that are on screen, with how many parts show each. Detail is read for these alone,
 * since a large machine records several times more than any page draws.
 */
const counts = new Map<MetricId, number>();
const listeners = new Set<() => void>();

export function wantedMetrics(): MetricId[] {
  return [...counts.keys()];
}

/** Listens for a metric to come on screen. Returns the way to stop. */
export function onWanted(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function count(ids: MetricId[], change: 1 | -1): void {
  const before = counts.size;
  for (const id of ids.flatMap((one) => [one, describeMetric(one).limit ?? one])) {
    const parts = (counts.get(id) ?? 0) + change;
    if (parts > 0) counts.set(id, parts);
    else counts.delete(id);
  }
  if (counts.size > before) for (const listener of listeners) listener();
}

/** Declares that a component shows these metrics, and their limits. */
export function useShows(ids: MetricId[]): void {
  const key = JSON.stringify(ids);
  useLayoutEffect(() => {
    const shown = JSON.parse(key) as MetricId[];
    count(shown, 1);
    return () => count(shown, -1);
  }, [key]);
}
