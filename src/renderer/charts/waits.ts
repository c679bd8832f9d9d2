import { subjectOf } from '../../core/diagnosis/subject';
import type { Recording } from '../../core/recording/recording';
import { meanOf } from '../../core/recording/summary';
import type { TimeRange } from '../../shared/frame';
import { describeMetric, type MetricPattern } from '../../shared/metrics';
import type { Series } from './series';

type TimeMetric = Extract<MetricPattern, `job.time.${string}`>;

/** Each way to spend time takes the hue of what it uses or waits for. Stacked from the bottom. */
const LOOKS: Record<TimeMetric, Pick<Series, 'tone' | 'shade'>> = {
  'job.time.running': { tone: 'cpu', shade: 'pale' },
  'job.time.queued': { tone: 'cpu', shade: 'striped' },
  'job.time.workers': { tone: 'memory' },
  'job.time.workerStart': { tone: 'memory', shade: 'striped' },
  'job.time.diskRead': { tone: 'disk' },
  'job.time.diskWrite': { tone: 'disk', shade: 'striped' },
  'job.time.memory': { tone: 'memory', shade: 'pale' },
  'job.time.network': { tone: 'network' },
  'job.time.lock': { tone: 'rest' },
  'job.time.sleep': { tone: 'rest', shade: 'pale' },
  'job.time.stopped': { tone: 'rest', shade: 'striped' },
};

export const WAITS: Series[] = (Object.keys(LOOKS) as TimeMetric[]).map((id) => ({
  id,
  label: describeMetric(id).label,
  mark: 'area',
  ...LOOKS[id],
}));

/** Whole percentages of the job's time, in the order of `WAITS`. Null is unknown. */
export function waitPercents(recording: Recording, range: TimeRange): (number | null)[] {
  const { job, rows } = subjectOf(recording, range);
  return WAITS.map(({ id }) => {
    const mean = job && meanOf(recording.samples(id, rows));
    return mean === null ? null : Math.round(mean);
  });
}

/** The waits that took any time, the largest first. */
export function rankWaits(percents: (number | null)[]) {
  return WAITS.map((wait, index) => ({ ...wait, percent: percents[index] ?? 0 }))
    .filter(({ percent }) => percent > 0)
    .sort((a, b) => b.percent - a.percent);
}
