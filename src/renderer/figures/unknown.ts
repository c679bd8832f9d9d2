import type { CollectorId, Health } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import { periodOf, valueNow, type Scene } from '../state/scene';

/** The first match names the collector that would have supplied a metric. */
const COLLECTORS: [RegExp, CollectorId][] = [
  [/^(job\.)?gpu/, 'gpu'],
  [/^job\./, 'job'],
  [/\.pressure$/, 'pressure'],
  [/\.(size|free|shmUsed|shmTotal)$/, 'space'],
  [/^cpu\.frequency$/, 'frequency'],
  [/^cpu\.throttled$/, 'container'],
  [/^cpu\./, 'cpu'],
  [/^mem\./, 'memory'],
  [/^disk\./, 'disk'],
  [/^mount\./, 'mounts'],
  [/^net\./, 'network'],
];

const STATE_WORDS: Record<Health['state'], string> = {
  ok: 'not reported',
  starting: 'starting',
  unsupported: 'not available',
  denied: 'not permitted',
  'timed-out': 'timed out',
  failed: 'failed',
};

export interface Absence {
  /** A word or two, to stand beside the dash. */
  brief: string;
  /** The collector's own sentence, where it gave one. */
  reason: string | null;
}

/** Why a metric has no figure. */
export function explainUnknown(scene: Scene, id: MetricId): Absence {
  const { range, health } = scene;
  const recording = scene.closeUp ?? scene.recording;
  const period = periodOf(scene);
  if (!recording.span) return { brief: scene.source ? '' : 'collecting', reason: null };
  if (!(period ? recording.rowsIn(period)[0] : recording.rowAt(range.to)))
    return { brief: 'not recorded', reason: null };
  const collector = COLLECTORS.find(([pattern]) => pattern.test(id))?.[1];
  const { state = 'ok', reason = null } = (collector && health[collector]) ?? {};
  if (/^(cpu\.t|job\.cpuT)hrottled$/.test(id)) return { brief: 'no quota', reason: null };
  const requestRates = ['readOps', 'writeOps'].map((field) => id.replace(/latency$/, field));
  if (requestRates.every((rate) => valueNow(scene, rate as MetricId) === 0))
    return { brief: 'no requests', reason: null };
  return { brief: STATE_WORDS[state], reason };
}
