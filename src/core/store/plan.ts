import type { TimeRange } from '../../shared/frame';

/** How many rows each part of a reading may have, before a coarser level is taken. */
const ROWS = { range: 4096, earlier: 512, detail: 3072 };
/** Start-up, hangs and deaths are judged from single samples. */
const DETAIL_MS = 5 * 60_000;
/** Long enough to hold several of a job's recurring gaps. */
const RECENT_MS = 30 * 60_000;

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
  finestLevel: (range: TimeRange, budget: number) => number,
): Stretch[] {
  const earlier = { from: Math.min(range.from, job?.from ?? Infinity), to: range.from };
  const before = (time: number): TimeRange => ({ from: time - DETAIL_MS, to: time });
  const wishes: [TimeRange, number][] = [
    [earlier, ROWS.earlier],
    [range, ROWS.range],
    [before(range.from), ROWS.detail],
    [before(range.to), ROWS.detail],
    [{ from: range.to - RECENT_MS, to: range.to }, ROWS.detail],
  ];
  if (job) {
    wishes.push([{ from: job.from, to: job.from + DETAIL_MS }, ROWS.detail]);
    wishes.push([before(job.to), ROWS.detail]);
  }
  const stretches = wishes.map(([wish, rows]) => ({ ...wish, level: finestLevel(wish, rows) }));
  const cuts = [...new Set(stretches.flatMap(({ from, to }) => [from, to]))]
    .filter((time) => time >= earlier.from && time <= range.to)
    .sort((a, b) => a - b);
  const plan: Stretch[] = [];
  cuts.slice(1).forEach((to, index) => {
    const from = cuts[index] as number;
    const over = stretches.filter((stretch) => stretch.from <= from && stretch.to >= to);
    const level = Math.min(...over.map((stretch) => stretch.level));
    const last = plan.at(-1);
    if (last?.level === level) last.to = to;
    else plan.push({ from, to, level });
  });
  return plan;
}
