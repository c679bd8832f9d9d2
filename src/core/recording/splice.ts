import type { History, Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';

/** The rows of `history` with their figures in the order of `columns`, which holds all of its own. */
export function rowsBy(columns: MetricId[], history: History): Row[] {
  const placeOf = new Map(columns.map((id, place) => [id, place]));
  const places = history.columns.map((id) => placeOf.get(id) as number);
  if (places.every((place, column) => place === column)) return history.rows;
  function moved(plane: Float64Array): Float64Array {
    const result = new Float64Array(columns.length).fill(NaN);
    for (let column = 0; column < plane.length; column++)
      result[places[column] as number] = plane[column] as number;
    return result;
  }
  return history.rows.map(({ mean, folded, ...row }) => ({
    ...row,
    mean: moved(mean),
    ...(folded && {
      folded: { min: moved(folded.min), max: moved(folded.max), knownMs: moved(folded.knownMs) },
    }),
  }));
}

/** `base`, with the rows and events of `patch` in place of its own over the time that those rows span. */
export function splice(base: History, patch: History): History {
  const columns = [...new Set([...base.columns, ...patch.columns])];
  const from = patch.rows[0]?.start ?? Infinity;
  const to = patch.rows.at(-1)?.end ?? Infinity;
  const before = base.rows.filter((row) => row.start < from);
  const after = base.rows.filter((row) => row.end > to);
  return {
    columns,
    rows: [
      ...before.map((row) => (row.end > from ? { ...row, end: from } : row)),
      ...rowsBy(columns, patch),
      ...after.map((row) => (row.start < to ? { ...row, start: to } : row)),
    ],
    events: [
      ...base.events.filter(({ time }) => time < from),
      ...patch.events.filter(({ time }) => time >= from && time <= to),
      ...base.events.filter(({ time }) => time > to),
    ],
  };
}
