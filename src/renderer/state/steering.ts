import { DEFAULT_INTERVAL_MS, type TimeRange } from '../../shared/frame';
import { useFeed } from './feed';
import type { Spotlight } from './scene';
import { restage, subjectFor, timeline } from './timeline';
import {
  covering,
  fitting,
  lengthOf,
  panned,
  resized,
  whole,
  type Bounds,
  type Viewport,
} from './viewport';

export const ZOOM_FACTOR = 2;
export const PAN_SHARE = 0.2;

function bounds(): Bounds {
  const { recording, range, extent, source } = timeline.getState();
  const sample = recording.rowsIn(range).findLast((row) => !row.folded);
  const leastSpanMs = sample ? sample.end - sample.start : DEFAULT_INTERVAL_MS;
  return { ...extent, leastSpanMs, tight: source !== null };
}

type Move = (viewport: Viewport, bounds: Bounds) => Viewport;

function steer(move: Move): void {
  const { viewport } = timeline.getState();
  const steered = move(viewport, bounds());
  // A fault is forgotten, since another range may be readable.
  if (steered !== viewport) restage({ viewport: steered, fault: null }, { rejudge: true });
}

/** For a move to the history's start, which is known only once earlier launches have been read. */
function steerFarBack(move: Move): void {
  steer(move);
  const { viewport, source } = timeline.getState();
  const { recall, recalled } = useFeed.getState();
  if (source || recalled) return;
  void recall().then(() => timeline.getState().viewport === viewport && steer(move));
}

/** For this machine that is the present. */
export function goToEnd(): void {
  steer((viewport) => ({ ...viewport, end: null }));
}

export function togglePause(): void {
  const { live, range, source } = timeline.getState();
  if (!source) steer((viewport) => ({ ...viewport, end: live ? range.to : null }));
}

export function setSpan(spanMs: number, anchor: number | null = null): void {
  steer((viewport, within) => resized(viewport, spanMs, anchor, within));
}

export function zoom(factor: number, anchor: number | null = null): void {
  setSpan(lengthOf(timeline.getState().range) * factor, anchor);
}

export function pan(share: number): void {
  steer((viewport, within) => panned(viewport, share, within));
}

export function goToStart(): void {
  steerFarBack((viewport, within) => panned(viewport, -Infinity, within));
}

export function showWhole(): void {
  steerFarBack((_, within) => whole(within));
}

/** Goes to a range, and judges it. */
export function showRange(range: TimeRange): void {
  timeline.setState({ pausedToSelect: false });
  clearSelection();
  steer((_, within) => fitting(range, within));
}

export function centreOn(time: number, spanMs = lengthOf(timeline.getState().range)): void {
  showRange({ from: time - spanMs / 2, to: time + spanMs / 2 });
}

export function zoomToSelection(): void {
  const { selection } = timeline.getState();
  if (selection) showRange(selection);
}

export function holdForSelection(): void {
  if (!timeline.getState().live) return;
  togglePause();
  timeline.setState({ pausedToSelect: true });
}

export function select(selection: TimeRange): void {
  holdForSelection();
  const viewport = covering(timeline.getState().viewport, selection, bounds());
  restage({ viewport, selection, subject: selection, spotlight: null, fault: null });
}

export function clearSelection(): void {
  const { source, range, selection, pausedToSelect } = timeline.getState();
  if (pausedToSelect) goToEnd();
  else if (selection) restage({ selection: null, subject: subjectFor({ source }, range) });
}

/** Brings the evidence's time on screen, and leaves the diagnosis on show as it is. */
export function showEvidence(spotlight: Spotlight, range: TimeRange | null): void {
  const { viewport } = timeline.getState();
  restage({ spotlight, viewport: range ? covering(viewport, range, bounds()) : viewport });
}

export function dismiss(): void {
  timeline.setState({ spotlight: null });
  clearSelection();
}
