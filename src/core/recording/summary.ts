import type { MetricSummary } from '../../shared/report';
import type { Sample } from './recording';

export function knownMsOf(samples: readonly Sample[]): number {
  return samples.reduce((sum, sample) => sum + sample.knownMs, 0);
}

/** Weighted by time, since intervals differ. */
export function meanOf(samples: readonly Sample[]): number | null {
  if (samples.length === 0) return null;
  return samples.reduce((sum, { mean, knownMs }) => sum + mean * knownMs, 0) / knownMsOf(samples);
}

export function summarise(samples: readonly Sample[]): MetricSummary {
  const mean = meanOf(samples);
  if (mean === null) return { mean, min: null, max: null, p95: null };
  const min = samples.reduce((least, sample) => Math.min(least, sample.min), Infinity);
  const max = samples.reduce((most, sample) => Math.max(most, sample.max), -Infinity);
  let remainingMs = knownMsOf(samples) * 0.95;
  const p95 = samples
    .toSorted((a, b) => a.mean - b.mean)
    .find(({ knownMs }) => (remainingMs -= knownMs) <= 0);
  // Rounding must not put the mean of a constant outside its own extremes.
  return { mean: Math.min(max, Math.max(min, mean)), min, max, p95: p95?.mean ?? max };
}
