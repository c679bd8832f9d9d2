import type { TimeRange } from '../../shared/frame';

export const MIN_SPAN_MS = 5000;
export const MAX_SPAN_MS = 24 * 3_600_000;
/** Panning stops while this much of the view still holds the recording's start. */
const KEPT_IN_VIEW = 0.2;

export interface Viewport {
  spanMs: number;
  /** Null follows the newest frame. */
  end: number | null;
}

export function rangeOf({ spanMs, end }: Viewport, recorded: TimeRange): TimeRange {
  const to = end ?? recorded.to;
  return { from: to - spanMs, to };
}

export function timeAt(range: TimeRange, fraction: number): number {
  return range.to - (range.to - range.from) * (1 - fraction);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

function endingAt(end: number, spanMs: number, recorded: TimeRange): Viewport {
  return { spanMs, end: clamp(end, recorded.from + spanMs * KEPT_IN_VIEW, recorded.to) };
}

/** A viewport that shows all of `wanted`: the same one if it does already. Live stays live. */
export function covering(viewport: Viewport, wanted: TimeRange, recorded: TimeRange): Viewport {
  const { from, to } = rangeOf(viewport, recorded);
  const end = Math.min(wanted.to, recorded.to);
  if (from <= wanted.from && end <= to) return viewport;
  const live = viewport.end === null;
  const neededMs = (live ? to : end) - wanted.from;
  const minutes = Math.ceil((neededMs * (1 + KEPT_IN_VIEW)) / 60_000);
  const spanMs = clamp(minutes * 60_000, MIN_SPAN_MS, MAX_SPAN_MS);
  return live ? { spanMs, end: null } : endingAt(end + (spanMs - neededMs) / 2, spanMs, recorded);
}

/** Moves by a share of the span; negative is into the past. */
export function panned(viewport: Viewport, share: number, recorded: TimeRange): Viewport {
  const { to } = rangeOf(viewport, recorded);
  return endingAt(to + viewport.spanMs * share, viewport.spanMs, recorded);
}

/** Keeps the time under `anchor` (0–1) still. Without one, live stays live; paused uses the centre. */
export function zoomed(
  viewport: Viewport,
  factor: number,
  anchor: number | null,
  recorded: TimeRange,
): Viewport {
  const spanMs = clamp(viewport.spanMs * factor, MIN_SPAN_MS, MAX_SPAN_MS);
  const fraction = anchor ?? (viewport.end === null ? 1 : 0.5);
  const end = timeAt(rangeOf(viewport, recorded), fraction) + spanMs * (1 - fraction);
  if (viewport.end === null && end >= recorded.to) return { spanMs, end: null };
  return endingAt(end, spanMs, recorded);
}
