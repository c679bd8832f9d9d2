import { createContext, use } from 'react';
import { useStore, type StoreApi } from 'zustand';
import type { Ending } from '../../core/alerts/endings';
import { meanOver } from '../../core/recording/downsample';
import type { Recording } from '../../core/recording/recording';
import type { MarkEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import type { Diagnosis, Finding, Phase, Verdict } from '../../shared/report';
import type { Clock } from '../charts/clock';
import type { SceneSource } from './source';
import { contains, lengthOf } from './viewport';

/** Names one piece of evidence, so that it can be found again as its figures change. */
export interface Spotlight {
  cause: Finding['cause'];
  index: number;
  metrics: string[];
}

/** What a view draws: a recording and a range of it. */
export interface Scene {
  /** The file on show; null for this machine. */
  source: SceneSource | null;
  /** In detail over `range`, unless `refining`. */
  recording: Recording;
  range: TimeRange;
  /** In detail over the selection, where `recording` is too coarse to give its means. */
  closeUp: Recording | null;
  /** What is drawn is coarser than the charts can show, and the detail is on its way. */
  refining: boolean;
  /** All that there is to see, coarse where it is long. */
  overview: Recording;
  extent: TimeRange;
  clock: Clock;
  /** The range follows this machine's present. */
  live: boolean;
  machine: Machine;
  health: HealthByCollector;
  hasJob: boolean;
  /** The time to be judged. Null for the present, or the moment at which it was paused. */
  subject: TimeRange | null;
  /** The time that the verdict is about: `subject`, once the answer has come. */
  judged: TimeRange | null;
  verdict: Verdict | null;
  findings: Finding[];
  /** Stretches of the time that was judged. The present's verdict comes without them. */
  episodes?: Diagnosis['episodes'];
  phases: Phase[];
  /** Of the time that was judged. The present's verdict comes without them. */
  timeShares: Diagnosis['timeShares'] | null;
  /** While there is one, the view is paused and it is the subject. */
  selection: TimeRange | null;
  /** The evidence that the user has asked to see on the charts. */
  spotlight: Spotlight | null;
  /** The latest jobs to have ended, newest first. */
  endings: Ending[];
  /** In time order. */
  marks: MarkEvent[];
  /** Why what is on show could not be read. */
  fault: string | null;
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

export function isJudging({ subject, judged, fault }: Scene): boolean {
  return subject !== judged && fault === null;
}

/** The time that figures are means over. Null where they are the latest readings. */
export function periodOf({
  subject,
  selection,
  range,
}: Pick<Scene, 'subject' | 'selection' | 'range'>): TimeRange | null {
  return subject && (selection && contains(range, selection) ? selection : range);
}

/** Says what the figures are, unless they are the latest readings. */
export function captionOf(scene: Scene): string | null {
  const period = periodOf(scene);
  return period && `Means of the ${period === scene.selection ? 'selection' : 'time on show'}`;
}

/** A metric's figure: its mean over the period, or else its latest reading. */
export function valueNow(scene: Scene, id: MetricId): number | null {
  const { recording, closeUp, range } = scene;
  const period = periodOf(scene);
  return period ? meanOver(closeUp ?? recording, id, period) : recording.valueAt(id, range.to);
}

export function spanOf({ range }: Scene): number {
  return Math.round(lengthOf(range));
}
