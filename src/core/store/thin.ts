import type { Row } from '../../shared/history';
import { isSameProcess } from '../../shared/processes';
import { foldRows } from '../recording/fold';

/** Groups the rows that end in the same stretch of `widthMs`, as far as `joins` allows. */
function groupByTime(
  rows: readonly Row[],
  widthMs: number,
  joins: (last: Row, next: Row) => boolean,
): Row[][] {
  const stretchOf = ({ end }: Row): number => Math.floor(end / widthMs);
  const groups: Row[][] = [];
  for (const row of rows) {
    const group = groups.at(-1);
    const last = group?.at(-1);
    if (last && stretchOf(last) === stretchOf(row) && joins(last, row)) group?.push(row);
    else groups.push([row]);
  }
  return groups;
}

export function continues(last: Row, next: Row): boolean {
  return last.end === next.start && isSameProcess(last.job, next.job);
}

/** One row for each `widthMs`, and one more for each gap and each job. */
export function foldByTime(rows: readonly Row[], widthMs: number): Row[] {
  return groupByTime(rows, widthMs, continues).map(foldRows);
}

/**
 * One row for each `widthMs`, whatever happened in it. A gap inside a row counts as time in which
 * nothing is known, and a row of several jobs belongs to none.
 */
export function foldAcross(rows: readonly Row[], widthMs: number): Row[] {
  return groupByTime(rows, widthMs, () => true).map((group) => {
    const row = foldRows(group);
    return group.every(({ job }) => isSameProcess(job, row.job)) ? row : { ...row, job: null };
  });
}

/**
 * At most twice `maxRows` rows: folding a small surplus would cost more than it saves. Gaps and jobs
 * stay apart unless there are more of them than `maxRows`.
 */
export function thin(rows: Row[], maxRows: number): Row[] {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last || rows.length <= 2 * maxRows) return rows;
  const breaks = rows.filter((row, index) => !continues(rows[index - 1] ?? row, row)).length;
  const fold = breaks > maxRows ? foldAcross : foldByTime;
  return fold(rows, (last.end - first.start) / maxRows);
}
