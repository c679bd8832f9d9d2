import type { Row } from '../../../shared/history';
import type { MetricId } from '../../../shared/metrics';
import type { Threat } from '../rule';
import { advise, asBytes, cite } from '../wording';
import { forecast, negated, soonest, warnOf } from './forecast';

/** A disk that others fill may be one that the job never touches. */
const LEAST_SHARE_WRITTEN_BY_JOB = 0.3;

export const diskFull: Threat = (observation) => {
  const { job, valueIn, instances } = observation;
  const volumes: { name: string; free: MetricId }[] = [
    { name: 'the disk that the job writes to', free: 'job.diskFree' },
    ...instances('disk', 'free').map((id) => ({ name: id, free: `disk.${id}.free` as const })),
    ...instances('mount', 'free').map((id) => ({ name: id, free: `mount.${id}.free` as const })),
  ];
  return soonest(
    (job ? volumes : []).map(({ name, free }) => {
      const room = (row: Row): number | null => valueIn(free, row);
      const coming = forecast(observation, 'disk-full', { used: negated(room), room });
      if (!coming) return null;
      const filling = observation.over(coming.rows);
      if (
        (filling.mean('job.write') ?? Infinity) <
        coming.bytesPerSecond * LEAST_SHARE_WRITTEN_BY_JOB
      )
        return null;
      return warnOf(observation, coming, {
        cause: 'disk-full',
        supply: `Space on ${name}`,
        grower: 'its use',
        evidence: [
          { text: `${asBytes(coming.roomBytes)} is left.`, metrics: [free] },
          ...cite(filling, 'job.write', (rate) => `The job writes ${rate}.`),
        ],
        advice: advise('Keep only the last few checkpoints, or write them to a larger disk.'),
      });
    }),
  );
};
