import { createContext, use } from 'react';
import { useStore, type StoreApi } from 'zustand';
import type { Ending } from '../../core/alerts/endings';
import type { Recording } from '../../core/recording/recording';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { Finding, Phase, Verdict } from '../../shared/report';

/** Names one piece of evidence, so that it can be found again as its figures change. */
export interface Spotlight {
  cause: Finding['cause'];
  index: number;
  metrics: string[];
}

/** What a view draws: a recording and a range of it. Figures are those at the range's end. */
export interface Scene {
  recording: Recording;
  range: TimeRange;
  /** The range follows the recording's growing end. */
  live: boolean;
  machine: Machine;
  health: HealthByCollector;
  hasJob: boolean;
  verdict: Verdict | null;
  findings: Finding[];
  phases: Phase[];
  /** While there is one, the view is paused and the verdict and findings are about it. */
  selection: TimeRange | null;
  /** The evidence that the user has asked to see on the charts. */
  spotlight: Spotlight | null;
  /** The latest jobs to have ended, newest first. */
  endings: Ending[];
}

export type SceneStore = Pick<StoreApi<Scene>, 'getState' | 'getInitialState' | 'subscribe'>;

export const SceneContext = createContext<SceneStore | null>(null);

export function useSceneStore(): SceneStore {
  const store = use(SceneContext);
  if (!store) throw new Error('Views need a SceneContext around them');
  return store;
}

export function useScene<Selected>(select: (scene: Scene) => Selected): Selected {
  return useStore(useSceneStore(), select);
}

export function valueNow({ recording, range }: Scene, id: MetricId): number | null {
  return recording.valueAt(id, range.to);
}

export function spanOf({ range }: Scene): number {
  return Math.round(range.to - range.from);
}
