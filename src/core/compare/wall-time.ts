import type { TimeRange } from '../../shared/frame';
import { isSameProcess } from '../../shared/processes';
import type { EndEvent } from '../../shared/events';
import type { Archive } from '../archive/archive';
import { TICKS_PER_SECOND } from '../linux/fields';
import type { Recording } from '../recording/recording';

/** The share of a wall time by which it may be wrong. */
const MOST_DOUBT = 0.01;

/**
 * For an end that does not state its wall time. The age that samples hold is the training process's,
 * which may be younger than the job: by no more than the youngest process that was listed with it.
 */
export function wallSecondsByAge(
  archive: Archive,
  recording: Recording,
  span: TimeRange,
  { job, time }: EndEvent,
): number | null {
  const rows = recording.rowsIn(span).filter((row) => isSameProcess(row.job, job) && !row.folded);
  const [age] = recording.samples('job.age', rows);
  if (!age) return null;
  const listed = archive.processesAt(age.end)?.rows ?? [];
  if (listed.length === 0) return null;
  const youngest = Math.max(...listed.map(({ startTime }) => startTime));
  const doubtSeconds = (youngest - job.startTime + 1) / TICKS_PER_SECOND;
  const seconds = (time - age.end + age.mean) / 1000;
  return doubtSeconds <= seconds * MOST_DOUBT ? seconds : null;
}
