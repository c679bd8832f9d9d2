import { Recording } from '../core/recording/recording';
import { UNKNOWN_MACHINE } from '../shared/machine';
import type { Values } from '../shared/metrics';
import type { Scene } from './state/scene';

/** A scene of one frame a second, starting at time zero. */
export function sceneOf(frames: Values[], rest: Partial<Scene> = {}): Scene {
  const recording = new Recording();
  frames.forEach((values, index) =>
    recording.append({ time: (index + 1) * 1000, elapsedMs: 1000, values, job: null }),
  );
  return {
    recording,
    range: { from: 0, to: frames.length * 1000 },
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
