import type { History, Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';

/** The rows of `history` with the figures of `columns`, in that order. Those that it lacks are unknown. */
export function rowsBy(columns: MetricId[], history: History): Row[] {
  const columnOf = new Map(history.columns.map((id, column) => [id, column]));
  const sources = columns.map((id) => columnOf.get(id) ?? -1);
  if (history.columns.every((id, column) => id === columns[column])) return history.rows;
  const planes = history.rows.reduce((sum, { folded }) => sum + (folded ? 4 : 1), 0);
  const figures = new Float64Array(planes * columns.length);
  let at = 0;
  function moved(plane: Float64Array): Float64Array {
    for (const source of sources)
      figures[at++] = source >= 0 && source < plane.length ? (plane[source] as number) : NaN;
    return figures.subarray(at - columns.length, at);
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
