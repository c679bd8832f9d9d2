import type { Row } from '../../../shared/history';
import { rise } from '../../rates';
import type { Threat } from '../rule';
import { advise, asBytes } from '../wording';
import { forecast, warnOf } from './forecast';

export const shmExhaustion: Threat = (observation) => {
  const { job, valueIn, latest } = observation;
  // A job in a container has a /dev/shm of its own.
  const scope = latest('job.shmTotal') === null ? 'mem' : 'job';
  const size = latest(`${scope}.shmTotal`);
  if (!job || size === null) return null;
  const used = (row: Row): number | null => valueIn(`${scope}.shmUsed`, row);
  // It is RAM, so the job's memory limit may come first.
  const room = (row: Row): number | null => {
    const free = rise(used(row), size);
    return free && Math.min(free, valueIn('job.memAvailable', row) ?? Infinity);
  };
  const coming = forecast(observation, 'shm-exhaustion', { used, room });
  if (!coming) return null;
  return warnOf(observation, coming, {
    cause: 'shm-exhaustion',
    supply: 'Shared memory (/dev/shm)',
    grower: 'its use',
    evidence: [
      {
        text: `${asBytes(coming.roomBytes)} of its ${asBytes(size)} is left. Loader workers die when it is full.`,
        metrics: [`${scope}.shmUsed`],
      },
    ],
    advice: advise(
      {
        text: 'Batches from workers live in shared memory for as long as they are kept. Keep a copy instead.',
        fix: 'kept.append(batch.clone())',
      },
      size < 2 ** 30 && {
        text: 'Give the container more of it.',
        fix: 'docker run --shm-size 8g ...',
      },
    ),
  });
};
