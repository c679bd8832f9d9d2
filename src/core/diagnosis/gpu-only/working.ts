import type { Row } from '../../../shared/history';
import type { Recording } from '../../recording/recording';
import { QUIET } from '../motion';
import type { Observation } from '../observation';

/** Work has begun once the GPUs reach this share of their usual level, in most of a few rows. */
const BEGUN = { share: 0.5, rows: 5 };
const LEAST_ROWS = 3;
/** No process is on a GPU that holds less. */
const CONTEXT_BYTES = 100 * 2 ** 20;

/** As an imported log of nvidia-smi does. */
export function showsOnlyGpus(recording: Recording): boolean {
  const ids = recording.metricIds;
  return ids.length > 0 && ids.every((id) => id.startsWith('gpu.'));
}

/**
 * The rows in which something trains. A logger is started before the job and left running after
 * it, and none of that time is the job's loss.
 */
export function workingRows({ rows, instances, valueIn }: Observation): Row[] {
  const ids = instances('gpu', 'busy');
  const busiest = rows.map((row) =>
    Math.max(0, ...ids.map((id) => valueIn(`gpu.${id}.busy`, row) ?? 0)),
  );
  const active = busiest.filter((busy) => busy >= QUIET.gpu * 100).sort((a, b) => a - b);
  const level = (active[active.length >> 1] ?? Infinity) * BEGUN.share;
  const works = (at: number): boolean => (busiest[at] ?? 0) >= level;
  const keepsOn = (at: number, direction: number): boolean =>
    works(at) &&
    Array.from({ length: BEGUN.rows }, (_, step) => at + step * direction).filter(works).length >
      BEGUN.rows / 2;
  const first = busiest.findIndex((_, at) => keepsOn(at, 1));
  const last = busiest.findLastIndex((_, at) => keepsOn(at, -1));
  // Work that comes only in bursts has no beginning to be found.
  const between = busiest.slice(first, last + 1).filter((_, at) => works(first + at)).length;
  if (first < 0 || between < LEAST_ROWS || between < active.length / 2) return rows;
  const isVacant = (row: Row, at: number): boolean =>
    busiest[first + at] === 0 &&
    ids.every((id) => (valueIn(`gpu.${id}.memUsed`, row) ?? Infinity) < CONTEXT_BYTES);
  return rows.slice(first, last + 1).filter((row, at) => !isVacant(row, at));
}
