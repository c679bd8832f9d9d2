import { meanOf } from '../../core/recording/summary';
import type { MetricPattern } from '../../shared/metrics';
import { isSameProcess } from '../../shared/processes';
import type { Tone } from '../resources';
import type { Scene } from '../state/scene';

export const SHARES_WINDOW_MS = 10_000;

type TimeMetric = Extract<MetricPattern, `job.time.${string}`>;

/** Each way to spend time takes the hue of what it uses or waits for; a second use is striped. */
export const TIME_LOOKS: Record<TimeMetric, { tone: Tone; striped?: true }> = {
  'job.time.running': { tone: 'cpu' },
  'job.time.queued': { tone: 'cpu', striped: true },
  'job.time.diskRead': { tone: 'disk' },
  'job.time.diskWrite': { tone: 'disk', striped: true },
  'job.time.memory': { tone: 'memory' },
  'job.time.network': { tone: 'network' },
  'job.time.workers': { tone: 'memory', striped: true },
  'job.time.lock': { tone: 'rest', striped: true },
  'job.time.sleep': { tone: 'rest' },
  'job.time.stopped': { tone: 'rest', striped: true },
};

export const TIME_METRICS = Object.keys(TIME_LOOKS) as TimeMetric[];

/** Whole percentages of the current job's last seconds, in the order of `TIME_METRICS`. */
export function timeShares({ recording, range }: Pick<Scene, 'recording' | 'range'>): number[] {
  const recent = recording.rowsIn({ from: range.to - SHARES_WINDOW_MS, to: range.to });
  const job = recent.at(-1)?.job ?? null;
  const rows = recent.filter((row) => isSameProcess(row.job, job));
  return TIME_METRICS.map((id) => Math.round(meanOf(recording.samples(id, rows)) ?? 0));
}
