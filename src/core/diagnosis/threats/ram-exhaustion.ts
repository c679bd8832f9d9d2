import type { Row } from '../../../shared/history';
import { headroomOf } from '../headroom';
import type { Observation } from '../observation';
import type { Threat } from '../rule';
import { advise, asBytes } from '../wording';
import { forecast, warnOf } from './forecast';
import { adviseOnLeak } from './leak-advice';

/** Mapped files and the page cache grow too, but the kernel takes them back. */
export function heldIn({ valueIn, latest }: Observation): (row: Row) => number | null {
  const metric = latest('job.memHeld') === null ? 'job.mem' : 'job.memHeld';
  return (row) => valueIn(metric, row);
}

export const ramExhaustion: Threat = (observation) => {
  const { valueIn } = observation;
  const headroom = headroomOf(observation);
  if (!headroom) return null;
  const coming = forecast(observation, {
    used: heldIn(observation),
    room: (row) => valueIn(headroom.metric, row),
  });
  if (!coming) return null;
  return warnOf(observation, coming, {
    cause: 'ram-exhaustion',
    supply: headroom.capped ? `The job’s ${asBytes(headroom.limitBytes)} memory limit` : 'RAM',
    grower: headroom.capped ? 'what it holds' : 'the job',
    evidence: [
      { text: 'The memory that it holds keeps rising after warm-up.', metrics: ['job.memHeld'] },
      { text: `${asBytes(coming.roomBytes)} is left.`, metrics: [headroom.metric] },
    ],
    advice: advise(
      ...adviseOnLeak(observation, coming),
      !observation.end && 'Save a checkpoint before then.',
    ),
  });
};
