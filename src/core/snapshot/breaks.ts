import type { Row } from '../../shared/history';
import { isSameProcess } from '../../shared/processes';
import { foldRows } from '../recording/fold';

/** Samples are a little uneven, and a row that just misses its width would leave one out. */
const SLACK = 1.04;

/** The times at which a row follows a gap or another job, those that hide most first. */
export function breaksIn(rows: readonly Row[]): number[] {
  const stretches: Pick<Row, 'start' | 'end' | 'job'>[] = [];
  for (const { start, end, job } of rows) {
    const last = stretches.at(-1);
    if (last?.end === start && isSameProcess(last.job, job)) last.end = end;
    else stretches.push({ start, end, job });
  }
  return stretches
    .slice(1)
    .map((after, index) => {
      const before = stretches[index] as typeof after;
      const otherJobMs = isSameProcess(before.job, after.job)
        ? 0
        : Math.max(before.end - before.start, after.end - after.start);
      return { time: after.start, hiddenMs: after.start - before.end + otherJobMs };
    })
    .sort((a, b) => b.hiddenMs - a.hiddenMs)
    .map(({ time }) => time);
}

/** Folds rows to about this width, keeping their extremes. No fold spans one of the breaks. */
export function foldBetween(
  rows: readonly Row[],
  widthMs: number,
  breaks: ReadonlySet<number>,
): Row[] {
  const groups: Row[][] = [];
  for (const row of rows) {
    const group = groups.at(-1) ?? [];
    const fits = row.end - (group[0]?.start ?? -Infinity) <= widthMs * SLACK;
    if (fits && !breaks.has(row.start)) group.push(row);
    else groups.push([row]);
  }
  return groups.map(foldRows);
}
