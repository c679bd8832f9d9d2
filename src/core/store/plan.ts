import type { TimeRange } from '../../shared/frame';

/** How many rows each part of a reading may have, before a coarser level is taken. */
const ROWS = { range: 4096, earlier: 256, detail: 3072 };
/** Start-up, hangs and deaths are judged from single samples. */
const DETAIL_MS = 5 * 60_000;

export interface Stretch extends TimeRange {
  level: number;
}

/**
 * What to read for a range, in time order: the range, and the earlier life of its job. Each is as
 * fine as its share of rows allows, and at full detail where the job or the range begins or ends.
 */
export function planReading(
  range: TimeRange,
  job: TimeRange | null,
  finestLevel: (range: TimeRange, maxRows: number) => number,
): Stretch[] {
  const earlier = { from: Math.min(range.from, job?.from ?? Infinity), to: range.from };
  const before = (time: number): TimeRange => ({ from: time - DETAIL_MS, to: time });
  const wishes: [TimeRange, number][] = [
    [earlier, ROWS.earlier],
    [range, ROWS.range],
    [before(range.from), ROWS.detail],
    [before(range.to), ROWS.detail],
  ];
  if (job) {
    wishes.push([{ from: job.from, to: job.from + DETAIL_MS }, ROWS.detail]);
    wishes.push([before(job.to), ROWS.detail]);
  }
  const stretches = wishes.map(([wish, rows]) => ({ ...wish, level: finestLevel(wish, rows) }));
  const cuts = [...new Set(stretches.flatMap(({ from, to }) => [from, to]))]
    .filter((time) => time >= earlier.from && time <= range.to)
    .sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index] as number;
    const over = stretches.filter((stretch) => stretch.from <= from && stretch.to >= to);
    return { from, to, level: Math.min(...over.map(({ level }) => level)) };
  });
}
