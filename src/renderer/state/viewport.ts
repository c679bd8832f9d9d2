import type { TimeRange } from '../../shared/frame';

export const WEEK_MS = 7 * 24 * 3_600_000;
/** Panning stops while this much of the view still holds the history's start. */
const KEPT_IN_VIEW = 0.2;

export interface Viewport {
  /** Infinite for the whole of a file, however it grows. */
  spanMs: number;
  /** Null follows the newest frame. */
  end: number | null;
}

/** The time that can be looked at. */
export interface Bounds extends TimeRange {
  /** The length of one sample, which is as far as a zoom goes. */
  leastSpanMs: number;
  /** The view stays inside it, as in a file. Live, it may reach back to before the start. */
  tight: boolean;
}

export const WHOLE: Viewport = { spanMs: Infinity, end: null };

export function lengthOf({ from, to }: TimeRange): number {
  return to - from;
}

export function between(a: number, b: number): TimeRange {
  return { from: Math.min(a, b), to: Math.max(a, b) };
}

export function contains(outer: TimeRange, inner: TimeRange): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

export function rangeOf({ spanMs, end }: Viewport, recorded: TimeRange): TimeRange {
  const to = end ?? recorded.to;
  return { from: spanMs === Infinity ? recorded.from : to - spanMs, to };
}

export function timeAt(range: TimeRange, fraction: number): number {
  return range.to - lengthOf(range) * (1 - fraction);
}

export function fractionOf(range: TimeRange, time: number): number {
  return (time - range.from) / lengthOf(range);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

function wholeMinutes(ms: number): number {
  return Math.max(1, Math.ceil(ms / 60_000)) * 60_000;
}

export function whole(bounds: Bounds): Viewport {
  return bounds.tight ? WHOLE : { spanMs: wholeMinutes(lengthOf(bounds)), end: null };
}

function allowed(spanMs: number, bounds: Bounds): number {
  return clamp(spanMs, bounds.leastSpanMs, Math.max(WEEK_MS, wholeMinutes(lengthOf(bounds))));
}

function endingAt(end: number, spanMs: number, bounds: Bounds): Viewport {
  const { from, to, tight } = bounds;
  if (!tight) return { spanMs, end: clamp(end, from + spanMs * KEPT_IN_VIEW, to) };
  if (spanMs >= to - from) return WHOLE;
  return { spanMs, end: end >= to ? null : Math.max(end, from + spanMs) };
}

/** As nearly `wanted` as the bounds allow. */
export function fitting(wanted: TimeRange, bounds: Bounds): Viewport {
  const spanMs = allowed(lengthOf(wanted), bounds);
  return endingAt(timeAt(wanted, 0.5) + spanMs / 2, spanMs, bounds);
}

/** A viewport that shows all of `wanted`: the same one if it does already. Live stays live. */
export function covering(viewport: Viewport, wanted: TimeRange, bounds: Bounds): Viewport {
  const visible = rangeOf(viewport, bounds);
  const end = Math.min(wanted.to, bounds.to);
  if (contains(visible, { from: wanted.from, to: end })) return viewport;
  const live = viewport.end === null && !bounds.tight;
  const neededMs = (live ? visible.to : end) - wanted.from;
  const spanMs = allowed(wholeMinutes(neededMs * (1 + KEPT_IN_VIEW)), bounds);
  return live ? { spanMs, end: null } : endingAt(end + (spanMs - neededMs) / 2, spanMs, bounds);
}

/** Moves by a share of the span; negative is into the past. */
export function panned(viewport: Viewport, share: number, bounds: Bounds): Viewport {
  if (share >= 0 && viewport.end === null) return viewport;
  const visible = rangeOf(viewport, bounds);
  return endingAt(visible.to + lengthOf(visible) * share, viewport.spanMs, bounds);
}

/** Keeps the time under `anchor` (0–1) still. Without one, live stays live; all else uses the centre. */
export function resized(
  viewport: Viewport,
  wantedMs: number,
  anchor: number | null,
  bounds: Bounds,
): Viewport {
  const spanMs = allowed(wantedMs, bounds);
  const live = viewport.end === null && !bounds.tight;
  const fraction = anchor ?? (live ? 1 : 0.5);
  const end = timeAt(rangeOf(viewport, bounds), fraction) + spanMs * (1 - fraction);
  return live && end >= bounds.to ? { spanMs, end: null } : endingAt(end, spanMs, bounds);
}
