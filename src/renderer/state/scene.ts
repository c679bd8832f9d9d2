import { createContext, use } from 'react';
import { useStore, type StoreApi } from 'zustand';
import type { Recording } from '../../core/recording/recording';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { Verdict } from '../../shared/report';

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
