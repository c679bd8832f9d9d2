import { median } from 'simple-statistics';
import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { Verdict } from '../../shared/report';

const LEAST_GAPS = 3;
/** A row belongs to a gap when it loses this much more than a calm one. */
const LEAST_RISE = 0.15;
const CALM_QUANTILE = 0.25;
const LEAST_SHARE_IN_GAPS = 0.6;
/** Each interval may differ from the usual by this share, and by what the rows blur. */
const IRREGULARITY = 0.2;
const LEAST_SHARE_REGULAR = 0.75;
const GAPS_LISTED = 50;

interface Gap extends TimeRange {
  lostMs: number;
  /** Lost time, weighted by when it was lost: it places a gap more finely than the rows do. */
  moment: number;
}

function gapsIn(losses: { row: Row; share: number }[]): Gap[] {
  const calm =
    losses.map(({ share }) => share).sort((a, b) => a - b)[
      Math.floor(losses.length * CALM_QUANTILE)
    ] ?? 0;
  const gaps: Gap[] = [];
  for (const { row, share } of losses) {
    if (share - calm < LEAST_RISE) continue;
    const lostMs = (share - calm) * (row.end - row.start);
    const moment = (lostMs * (row.start + row.end)) / 2;
    const last = gaps.at(-1);
    if (last?.to !== row.start) gaps.push({ from: row.start, to: row.end, lostMs, moment });
    else
      Object.assign(last, {
        to: row.end,
        lostMs: last.lostMs + lostMs,
        moment: last.moment + moment,
      });
  }
  if (gaps.length === 0) return gaps;
  // A blip between two real gaps is not a third.
  const longest = gaps.reduce((most, { lostMs }) => Math.max(most, lostMs), 0);
  const usual = median(
    gaps.filter(({ lostMs }) => lostMs >= longest / 8).map(({ lostMs }) => lostMs),
  );
  return gaps.filter(({ lostMs }) => lostMs >= usual / 3);
}

/** The intervals between these moments that are about the usual one; null unless most are. */
export function evenIntervals(moments: number[], rowMs: number): number[] | null {
  if (moments.length < LEAST_GAPS) return null;
  const intervals = moments.slice(1).map((moment, index) => moment - (moments[index] as number));
  const usualMs = median(intervals);
  const regular = intervals.filter(
    (ms) => Math.abs(ms - usualMs) <= usualMs * IRREGULARITY + rowMs / 4,
  );
  return regular.length < intervals.length * LEAST_SHARE_REGULAR ? null : regular;
}

/** Whether a loss comes in gaps at regular times, as checkpoints and epochs do. */
export function findRecurrence(
  rows: Row[],
  lostIn: (row: Row) => number | null,
): Verdict['recurrence'] {
  const losses = rows.flatMap((row) => {
    const share = lostIn(row);
    return share === null ? [] : { row, share };
  });
  const gaps = gapsIn(losses);
  if (gaps.length < LEAST_GAPS) return null;
  const lostMs = losses.reduce((sum, { row, share }) => sum + share * (row.end - row.start), 0);
  if (gaps.reduce((sum, gap) => sum + gap.lostMs, 0) < lostMs * LEAST_SHARE_IN_GAPS) return null;

  const centres = gaps.map((gap) => gap.moment / gap.lostMs);
  const regular = evenIntervals(centres, median(losses.map(({ row }) => row.end - row.start)));
  if (!regular) return null;
  return {
    periodSeconds: Math.round(regular.reduce((sum, ms) => sum + ms, 0) / regular.length / 100) / 10,
    gapSeconds: Math.round(median(gaps.map((gap) => gap.lostMs)) / 100) / 10,
    count: gaps.length,
    gaps: gaps.slice(-GAPS_LISTED).map(({ from, to }) => ({ from, to })),
  };
}
