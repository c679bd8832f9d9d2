import { createStore } from 'zustand';
import { judgedRange } from '../../core/archive/judged-range';
import type { TimeRange } from '../../shared/frame';
import type { MetricId } from '../../shared/metrics';
import { clockOf } from '../charts/clock';
import { UNJUDGED, useFeed } from './feed';
import { periodOf, type Scene } from './scene';
import { resolves, type Survey } from './survey';
import { contains, lengthOf, rangeOf, type Viewport } from './viewport';
import { wantedMetrics } from './wanted';

/** Live, new frames extend the detail, and it is read afresh once they fill this share of the view. */
const LIVE_SLACK = 1 / 8;

/** The survey's recording, with one range of it read in detail. */
export interface Detail extends Pick<Scene, 'recording' | 'range' | 'machine' | 'health'> {
  /** Those that were read. */
  metrics: Set<MetricId>;
}

/** What the rest of the scene follows from. */
interface Stance extends Pick<Scene, 'source' | 'subject' | 'selection' | 'fault'> {
  viewport: Viewport;
  /** The source's. This machine's is the feed. */
  survey: Survey | null;
  detail: Detail | null;
  selectionDetail: Detail | null;
}

export interface Timeline extends Scene, Stance {
  /** The time whose detail is to be read next: the range or the selection. */
  lacking: TimeRange | null;
  /** It was a selection that paused the view, so clearing it resumes. */
  pausedToSelect: boolean;
}

export const LAST_MINUTE: Viewport = { spanMs: 60_000, end: null };

export function holdsWanted({ metrics }: Detail): boolean {
  return wantedMetrics().every((id) => metrics.has(id));
}

function serves(detail: Detail, range: TimeRange, live: boolean): boolean {
  const { from, to } = detail.range;
  const reach = { from, to: live ? to + lengthOf(range) * LIVE_SLACK : to };
  const sameScale = Math.abs(lengthOf(detail.range) - lengthOf(range)) < 1;
  return contains(reach, range) && (sameScale || resolves(detail.recording, range));
}

function extentOf({ source, survey }: Stance): TimeRange {
  const { recording } = survey ?? useFeed.getState();
  return source?.contents.span ?? recording.span ?? { from: Date.now(), to: Date.now() };
}

function usable(detail: Detail | null): Detail | null {
  return detail && holdsWanted(detail) ? detail : null;
}

function sceneFrom(stance: Stance, range: TimeRange) {
  const { source, viewport, selection, fault } = stance;
  const detail = usable(stance.detail);
  const survey = stance.survey ?? useFeed.getState();
  const overview = survey.recording;
  const extent = extentOf(stance);
  const live = !source && viewport.end === null;
  const surveyed = (source && contains(range, extent)) || resolves(overview, range);
  const { recording } = (!surveyed && detail) || survey;
  const { machine, health } = (!surveyed && !live && stance.detail) || survey;
  const period = periodOf({ ...stance, range });
  // Folded rows reach past a selection's ends, and would bring the time around it into its means.
  const blurred = period === selection && period && !resolves(recording, period) ? period : null;
  const near = stance.selectionDetail?.range === blurred ? usable(stance.selectionDetail) : null;
  const sharp = surveyed || (detail && serves(detail, range, live));
  const lacking = fault ? null : !sharp ? range : near ? null : blurred;
  const closeUp = near?.recording ?? null;
  const rows = period ? (closeUp ?? recording).rowsIn(period) : recording.rowsIn(range).slice(-1);
  return {
    // Frames would go on being added to it.
    ...(surveyed && live && { detail: null }),
    recording,
    range,
    ...(!selection && { selectionDetail: null }),
    closeUp,
    lacking,
    refining: lacking !== null,
    overview,
    extent,
    clock: clockOf(source?.contents),
    live,
    machine,
    health,
    hasJob: rows.some((row) => row.job),
    endings: survey.endings,
    marks: survey.marks,
  };
}

export const FRESH = {
  ...UNJUDGED,
  source: null,
  survey: null,
  detail: null,
  selectionDetail: null,
  subject: null,
  judged: null,
  selection: null,
  spotlight: null,
  fault: null,
  pausedToSelect: false,
};

const PRESENT = { subject: null, judged: null, selection: null, pausedToSelect: false };

/** The one scene: this machine now, its past, or a file. */
export const timeline = createStore<Timeline>(() => {
  const stance = { ...FRESH, viewport: LAST_MINUTE };
  return { ...stance, ...sceneFrom(stance, rangeOf(LAST_MINUTE, extentOf(stance))) };
});

/** The time that the engine judges when asked about a range, which the verdict must be named by. */
export function subjectFor({ source }: Pick<Scene, 'source'>, range: TimeRange): TimeRange {
  return source ? judgedRange(source.contents, range) : range;
}

/** Applies changes, and all that follows from them. With `rejudge`, a range that has moved becomes the subject. */
export function restage(changes: Partial<Timeline> = {}, { rejudge = false } = {}): void {
  const next = { ...timeline.getState(), ...changes };
  const wanted = rangeOf(next.viewport, extentOf(next));
  const moved = wanted.from !== next.range.from || wanted.to !== next.range.to;
  const range = moved ? wanted : next.range;
  if (!next.source && next.viewport.end === null)
    Object.assign(next, PRESENT, useFeed.getState().latest);
  else if ((rejudge && moved && !next.selection) || (next.source && !next.subject))
    next.subject = subjectFor(next, range);
  timeline.setState({ ...next, ...sceneFrom(next, range) });
}
