import { Column } from '../column';
import type { GpuSeries } from './gpu-series';

/** A spreadsheet turns 92% into 0.92. nvidia-smi writes whole percents only, so that shows. */
export function restorePercents({ series, rounds }: GpuSeries): string[] {
  const columns = series.flatMap(({ figures }) => figures.get('busy') ?? []);
  let [hasFraction, hasOne] = [false, false];
  for (const column of columns) {
    for (let at = 0; at < rounds; at++) {
      const value = column.get(at);
      if (value > 1) return [];
      hasFraction ||= value > 0 && value < 1;
      hasOne ||= value === 1;
    }
  }
  if (!hasFraction)
    return hasOne
      ? [
          'Utilisation is only ever 0 or 1, which is taken for 1%. If 1 is 100%, name its column util[fraction].',
        ]
      : [];
  for (const { figures } of series) {
    const shares = figures.get('busy');
    if (shares)
      figures.set(
        'busy',
        Column.from(rounds, (at) => Math.round(shares.get(at) * 1e6) / 1e4),
      );
  }
  return ['Utilisation never passes 1, and is taken for a fraction.'];
}
