import { MEASURE_LOOKS } from '../../core/compare/wording';
import type { ComparedRun } from '../../shared/comparison';

export type SeriesRun = Pick<ComparedRun, 'excluded' | 'figures'>;

/** Such as "Stallwatch · run 2 of 5 · 12.3 s · 41.2 steps a second". */
export function describeRun(
  { excluded, figures }: SeriesRun,
  number: number,
  planned: number,
): string {
  const { wallSeconds, stepsPerSecond } = figures;
  return [
    'Stallwatch',
    `run ${number} of ${planned}`,
    wallSeconds !== null && MEASURE_LOOKS.wallSeconds.format(wallSeconds),
    excluded ??
      (stepsPerSecond !== null &&
        `${MEASURE_LOOKS.stepsPerSecond.format(stepsPerSecond)} steps a second`),
  ]
    .filter(Boolean)
    .join(' · ');
}
