import type { History, PackedHistory, Row } from '../../shared/history';
import type { Job } from '../../shared/processes';

/** Start, end, the job's place in `jobs` or −1, and the number of planes that follow. */
const HEAD = 4;

function planesOf({ mean, folded }: Row): Float64Array[] {
  return folded ? [mean, folded.min, folded.max, folded.knownMs] : [mean];
}

export function packHistory({ columns, rows, events }: History): PackedHistory {
  const width = columns.length;
  const size = rows.reduce((sum, row) => sum + HEAD + planesOf(row).length * width, 0);
  const numbers = new Float64Array(size).fill(NaN);
  const jobs = new Map<Job, number>();
  let at = 0;
  for (const row of rows) {
    if (row.job && !jobs.has(row.job)) jobs.set(row.job, jobs.size);
    const planes = planesOf(row);
    numbers.set([row.start, row.end, (row.job && jobs.get(row.job)) ?? -1, planes.length], at);
    at += HEAD;
    for (const plane of planes) {
      numbers.set(plane, at);
      at += width;
    }
  }
  return { columns, events, jobs: [...jobs.keys()], numbers };
}

/** The rows are views of the packed numbers, not copies. */
export function unpackHistory({ columns, events, jobs, numbers }: PackedHistory): History {
  const rows: Row[] = [];
  let at = 0;
  const take = (length = columns.length): Float64Array => numbers.subarray(at, (at += length));
  while (at < numbers.length) {
    const [start = 0, end = 0, job = -1, planes = 1] = take(HEAD);
    const row: Row = { start, end, job: jobs[job] ?? null, mean: take() };
    if (planes > 1) row.folded = { min: take(), max: take(), knownMs: take() };
    rows.push(row);
  }
  return { columns, rows, events };
}
