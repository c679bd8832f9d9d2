import { createStore } from 'zustand';
import { endingOf, type Ending } from '../../core/alerts/endings';
import { diagnose } from '../../core/diagnosis/diagnose';
import { Recording } from '../../core/recording/recording';
import type { Update } from '../../shared/api';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Scene, Spotlight } from './scene';
import { covering, panned, rangeOf, zoomed, type Viewport } from './viewport';

const MOST_ENDINGS = 5;
/** What was the job for less than this has nothing to diagnose, unless it failed. */
const LEAST_WATCHED_MS = 5000;

type Judgement = Pick<Scene, 'verdict' | 'findings' | 'phases'>;

interface LiveScene extends Scene {
  viewport: Viewport;
  /** The engine's newest, which is on show only while live. */
  latest: Judgement;
  /** It was a selection that paused the view, so clearing it resumes. */
  pausedToSelect: boolean;
}

function recordedSpan(recording: Recording): TimeRange {
  return recording.span ?? { from: Date.now(), to: Date.now() };
}

function framed(recording: Recording, viewport: Viewport, selection: TimeRange | null) {
  const range = rangeOf(viewport, recordedSpan(recording));
  const rows = selection ? recording.rowsIn(selection) : recording.rowsIn(range).slice(-1);
  const hasJob = rows.some((row) => row.job);
  return { recording, viewport, range, selection, hasJob, live: viewport.end === null };
}

function judged(recording: Recording, range: TimeRange): Judgement {
  const { verdict, findings, phases } = diagnose(recording, range);
  return { verdict, findings, phases };
}

function endingsOf(recording: Recording): Ending[] {
  const endings: Ending[] = [];
  for (const event of recording.eventsIn(ALL_TIME).reverse()) {
    if (endings.length === MOST_ENDINGS) break;
    const ending = event.kind === 'end' && endingOf(recording, event);
    if (ending && (ending.failed || ending.watchedMs >= LEAST_WATCHED_MS)) endings.push(ending);
  }
  return endings;
}

const UNJUDGED: Judgement = { verdict: null, findings: [], phases: [] };

/** The scene of this machine, fed by the engine and steered by the user. */
export const liveScene = createStore<LiveScene>(() => ({
  ...framed(new Recording(), { spanMs: 60_000, end: null }, null),
  ...UNJUDGED,
  machine: UNKNOWN_MACHINE,
  health: {},
  latest: UNJUDGED,
  pausedToSelect: false,
  spotlight: null,
  endings: [],
}));

export function extendScene({ history, frame, events = [], state = {} }: Update): void {
  const scene = liveScene.getState();
  const recording = history ? new Recording(history) : scene.recording;
  if (events.length > 0) recording.addEvents(events);
  if (frame) recording.append(frame);
  const { machine = scene.machine, health = scene.health } = state;
  const { verdict = scene.latest.verdict, findings = scene.latest.findings } = state;
  const latest = { verdict, findings, phases: state.phases ?? scene.latest.phases };
  const ended = history || events.some(({ kind }) => kind === 'end' || kind === 'oom-kill');
  liveScene.setState({
    recording,
    machine,
    health,
    latest,
    ...(ended && { endings: endingsOf(recording) }),
    ...(scene.live && latest),
    ...(scene.live && (frame || history) && framed(recording, scene.viewport, null)),
  });
}

function steer(move: (viewport: Viewport, recorded: TimeRange) => Viewport): void {
  const { recording, viewport, range, selection, latest } = liveScene.getState();
  const steered = move(viewport, recordedSpan(recording));
  const next = framed(recording, steered, steered.end === null ? null : selection);
  const moved = next.range.from !== range.from || next.range.to !== range.to;
  if (next.live) liveScene.setState({ ...next, ...latest, pausedToSelect: false });
  else liveScene.setState({ ...next, ...(moved && !selection && judged(recording, next.range)) });
}

export function goLive(): void {
  steer((viewport) => ({ ...viewport, end: null }));
}

export function togglePause(): void {
  const { live, range } = liveScene.getState();
  steer((viewport) => ({ ...viewport, end: live ? range.to : null }));
}

export function setSpan(spanMs: number): void {
  steer((viewport) => ({ ...viewport, spanMs }));
}

export function pan(share: number): void {
  if (share > 0 && liveScene.getState().live) return;
  steer((viewport, recorded) => panned(viewport, share, recorded));
}

export function zoom(factor: number, anchor: number | null): void {
  steer((viewport, recorded) => zoomed(viewport, factor, anchor, recorded));
}

function framedAround(range: TimeRange, selection: TimeRange | null) {
  const { recording, viewport } = liveScene.getState();
  return framed(recording, covering(viewport, range, recordedSpan(recording)), selection);
}

export function holdForSelection(): void {
  if (!liveScene.getState().live) return;
  togglePause();
  liveScene.setState({ pausedToSelect: true });
}

export function select(selection: TimeRange): void {
  holdForSelection();
  const next = framedAround(selection, selection);
  liveScene.setState({ ...next, spotlight: null, ...judged(next.recording, selection) });
}

export function clearSelection(): void {
  const { recording, viewport, range, selection, pausedToSelect } = liveScene.getState();
  if (pausedToSelect) goLive();
  else if (selection)
    liveScene.setState({ ...framed(recording, viewport, null), ...judged(recording, range) });
}

/** Brings the evidence's time on screen, and leaves the diagnosis on show as it is. */
export function showEvidence(spotlight: Spotlight, range: TimeRange | null): void {
  const { selection } = liveScene.getState();
  liveScene.setState({ spotlight, ...(range && framedAround(range, selection)) });
}

export function dismiss(): void {
  liveScene.setState({ spotlight: null });
  clearSelection();
}
