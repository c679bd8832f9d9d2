import { toFigure } from '../../shared/format';
import { describeMetric, type MetricId } from '../../shared/metrics';
import { valueNow, type Scene } from '../state/scene';
import { explainUnknown } from './unknown';

export interface Reading {
  number: string;
  /** The quieter text after the number: unit and limit, or why there is no number. */
  suffix: string;
  known: boolean;
  reason: string | null;
}

function spaced(unit: string): string {
  return /^[A-Za-z°]/.test(unit) ? ` ${unit}` : unit;
}

/** A metric as text, such as "61" and " / 80 GiB". */
export function readMetric(scene: Scene, id: MetricId, withLimit: boolean): Reading {
  const { unit, limit } = describeMetric(id);
  const value = valueNow(scene, id);
  const figure = toFigure(value, unit);
  if (value === null) {
    const { brief, reason } = explainUnknown(scene, id);
    return { number: figure.number, suffix: ` ${brief}`, known: false, reason };
  }
  const reading = { number: figure.number, known: true, reason: null };
  const most = withLimit && limit ? valueNow(scene, limit) : null;
  if (!most) return { ...reading, suffix: spaced(figure.unit) };
  const bound = toFigure(most, unit);
  const ownUnit = bound.unit === figure.unit || unit === 'cores' ? '' : spaced(figure.unit);
  return { ...reading, suffix: `${ownUnit} / ${bound.number}${spaced(bound.unit)}` };
}
