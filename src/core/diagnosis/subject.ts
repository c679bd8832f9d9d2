import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { Job } from '../../shared/processes';
import type { Recording } from '../recording/recording';
import { durationOf, rowsOfMainJob } from './observation';

/** Starting and recording a command takes about this long even when it ends at once. */
const BRIEF_RUN_MS = 5000;

/** What a range is about: its main job, or one that ended too soon for any frame, or the machine. */
export function subjectOf(
  recording: Recording,
  range: TimeRange,
): { job: Job | null; rows: Row[] } {
  const subject = rowsOfMainJob(recording.rowsIn(range));
  if (subject.job || durationOf(subject.rows) > BRIEF_RUN_MS) return subject;
  const end = recording.eventsIn(range).findLast((event) => event.kind === 'end');
  return end ? { job: end.job, rows: subject.rows } : subject;
}
