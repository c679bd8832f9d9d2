import type { Row } from '../../../shared/history';
import type { Episode } from '../../../shared/report';
import type { Recording } from '../../recording/recording';
import { waitingPercent } from '../waits';

/** Of a row's time: with less left for training, it says nothing of the pace. */
const LEAST_TRAINING_SHARE = 0.25;
/** A job that sleeps this much beside an idle GPU, as a notebook does between cells, has no pace. */
const AT_REST = { sleepPercent: 90, gpuPercent: 2 };

/** One way to tell how fast a job goes. */
export interface Gauge {
  measure: Episode['measure'];
  /** Rises with the work done in a second. Null where the row does not tell. */
  paceIn(recording: Recording, row: Row): number | null;
  /** A usual pace no higher than this is no work at all. */
  idle: number;
}

const STEPS: Gauge = {
  measure: 'steps',
  idle: 0,
  paceIn(recording, row) {
    const steps = recording.valueIn('job.steps', row);
    const training = 1 - (recording.valueIn('job.evaluating', row) ?? 0) / 100;
    return steps === null || training < LEAST_TRAINING_SHARE ? null : steps / training;
  },
};

const WAITING: Gauge = {
  measure: 'waiting',
  idle: 0,
  paceIn(recording, row) {
    const rests =
      (recording.valueIn('job.time.sleep', row) ?? 0) >= AT_REST.sleepPercent &&
      (recording.valueIn('job.gpuBusy', row) ?? 0) < AT_REST.gpuPercent;
    if (rests || recording.valueIn('job.time.running', row) === null) return null;
    return Math.max(0, 100 - waitingPercent(recording, row));
  },
};

const GPU: Gauge = {
  measure: 'gpu-busy',
  idle: 5,
  paceIn: (recording, row) => recording.valueIn(row.job ? 'job.gpuBusy' : 'gpu.busy', row),
};

/** The most direct first. */
export const GAUGES = [STEPS, WAITING, GPU];
