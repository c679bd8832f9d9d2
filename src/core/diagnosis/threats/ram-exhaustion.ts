import type { Row } from '../../../shared/history';
import { rise } from '../../rates';
import { headroomOf } from '../headroom';
import type { Observation } from '../observation';
import type { Threat } from '../rule';
import { advise, asBytes } from '../wording';
import { forecast, negated, warnOf, type Growth, type Supply } from './forecast';
import { adviseOnLeak } from './leak-advice';

/** Mapped files and the page cache grow too, but the kernel takes them back. */
export function heldIn({ valueIn, latest }: Observation): (row: Row) => number | null {
  const metric = latest('job.memHeld') === null ? 'job.mem' : 'job.memHeld';
  return (row) => valueIn(metric, row);
}

function isOwnGrowth({ rows, bytesPerSecond }: Growth, held: Supply['used']): boolean {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return false;
  return (
    (rise(held(first), held(last)) ?? 0) >= (bytesPerSecond * (last.end - first.end)) / 1000 / 2
  );
}

export const ramExhaustion: Threat = (observation) => {
  const { valueIn } = observation;
  const headroom = headroomOf(observation);
  if (!headroom) return null;
  const room = (row: Row): number | null => valueIn(headroom.metric, row);
  const held = heldIn(observation);
  // Copy-on-write shows in the job's own figure only every few seconds, and in its cgroup's at once.
  const byGroup = headroom.capped
    ? forecast(observation, 'ram-exhaustion', { used: negated(room), room })
    : null;
  const coming =
    byGroup && isOwnGrowth(byGroup, held)
      ? byGroup
      : forecast(observation, 'ram-exhaustion', { used: held, room });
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
