import { median } from 'simple-statistics';
import type { Clock } from '../time/timeline';
import type { GpuSeries } from './gpu-series';

/** Rows of one call lie closer together than this share of the interval. */
const SAME_CALL = 0.5;

/**
 * Puts rounds in time order, as they are not in a sorted spreadsheet or in logs that were joined.
 * Rounds of different GPUs at one moment become one, and a row that is there twice counts once.
 */
export function putInOrder(gpus: GpuSeries, clock: Clock): Clock {
  const { times, resolutionMs } = clock;
  const isExact = resolutionMs === 1;
  const timeOf = (round: number): number => times[round] as number;
  const falls = times.filter((time, at) => time < (times[at - 1] ?? -Infinity)).length;
  const repeats = isExact && times.some((time, at) => time === times[at - 1]);
  if (falls === 0 && !repeats) return clock;

  const order = [...times.keys()];
  // Rows that share a rounded time were turned round with the rest.
  if (timeOf(0) > timeOf(times.length - 1)) order.reverse();
  order.sort((a, b) => timeOf(a) - timeOf(b));
  const all = gpus.series;
  const ofOne = order.filter((round) => all[0]?.present.get(round) === 1).map(timeOf);
  const steps = ofOne
    .slice(1)
    .map((time, at) => time - (ofOne[at] as number))
    .filter(Boolean);
  const nearMs = steps.length > 0 ? median(steps) * SAME_CALL : 0;

  const firsts: number[] = [];
  const taken = new Set<unknown>();
  let twice = 0;
  order.forEach((round, at) => {
    const members = all.filter(({ present }) => present.get(round) === 1);
    const again = members.filter((member) => taken.has(member)).length;
    const sinceMs = timeOf(round) - timeOf(order[firsts.at(-1) ?? 0] as number);
    const isCopy = isExact && timeOf(round) === timeOf(order[at - 1] ?? -1);
    if (at === 0 || (!isCopy && (again > 0 || sinceMs > nearMs))) {
      firsts.push(at);
      taken.clear();
    } else twice += again;
    for (const member of members) taken.add(member);
  });
  gpus.regroup(order, firsts);
  gpus.rows -= twice;
  const notes = [
    ...(falls > 0 ? ['Its rows were not in time order, and were sorted.'] : []),
    ...(twice > 0 ? [`Rows that it holds twice count once: ${twice}.`] : []),
  ];
  return {
    ...clock,
    times: Float64Array.from(firsts, (first) => timeOf(order[first] as number)),
    notes: [...clock.notes, ...notes],
  };
}
