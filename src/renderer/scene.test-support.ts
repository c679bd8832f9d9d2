import { Recording } from '../core/recording/recording';
import { UNKNOWN_MACHINE } from '../shared/machine';
import type { Values } from '../shared/metrics';
import { WALL_CLOCK } from './charts/clock';
import type { Scene } from './state/scene';

/** A scene of one frame a second, starting at time zero. */
export function sceneOf(frames: Values[], rest: Partial<Scene> = {}): Scene {
  const recording = new Recording();
  frames.forEach((values, index) =>
    recording.append({ time: (index + 1) * 1000, elapsedMs: 1000, values, job: null }),
  );
  const range = { from: 0, to: frames.length * 1000 };
  return {
    source: null,
    recording,
    range,
    closeUp: null,
    refining: false,
    overview: recording,
    extent: range,
    clock: WALL_CLOCK,
    subject: null,
    judged: null,
    timeShares: null,
    marks: [],
    fault: null,
    live: true,
    machine: UNKNOWN_MACHINE,
    health: {},
    hasJob: false,
    verdict: null,
    findings: [],
    phases: [],
    selection: null,
    spotlight: null,
    endings: [],
    ...rest,
  };
}
