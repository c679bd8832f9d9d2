import { createStore } from 'zustand';
import { diagnose } from '../../core/diagnosis/diagnose';
import { Recording } from '../../core/recording/recording';
import type { Update } from '../../shared/api';
import type { TimeRange } from '../../shared/frame';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Verdict } from '../../shared/report';
import type { Scene } from './scene';
import { panned, rangeOf, zoomed, type Viewport } from './viewport';

interface LiveScene extends Scene {
  viewport: Viewport;
  /** The engine's newest verdict, which is on show only while live. */
  liveVerdict: Verdict | null;
}

function recordedSpan(recording: Recording): TimeRange {
  return recording.span ?? { from: Date.now(), to: Date.now() };
}

function framed(recording: Recording, viewport: Viewport) {
  const range = rangeOf(viewport, recordedSpan(recording));
  const hasJob = Boolean(recording.rowsIn(range).at(-1)?.job);
  return { recording, viewport, range, hasJob, live: viewport.end === null };
}

/** The scene of this machine, fed by the engine and steered by the user. */
export const liveScene = createStore<LiveScene>(() => ({
  ...framed(new Recording(), { spanMs: 60_000, end: null }),
  machine: UNKNOWN_MACHINE,
  health: {},
  verdict: null,
  liveVerdict: null,
}));

export function extendScene({ history, frame, state = {} }: Update): void {
  const scene = liveScene.getState();
  const recording = history ? new Recording(history) : scene.recording;
  if (frame) recording.append(frame);
  const { machine = scene.machine, health = scene.health, verdict = scene.liveVerdict } = state;
  liveScene.setState({
    recording,
    machine,
    health,
    liveVerdict: verdict,
    ...(scene.live && { verdict }),
    ...(scene.live && (frame || history) && framed(recording, scene.viewport)),
  });
}

function steer(move: (viewport: Viewport, recorded: TimeRange) => Viewport): void {
  const { recording, viewport, range, verdict, liveVerdict } = liveScene.getState();
  const next = framed(recording, move(viewport, recordedSpan(recording)));
  const moved = next.range.from !== range.from || next.range.to !== range.to;
  const pausedVerdict = () => (moved ? diagnose(recording, next.range) : verdict);
  liveScene.setState({ ...next, verdict: next.live ? liveVerdict : pausedVerdict() });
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
