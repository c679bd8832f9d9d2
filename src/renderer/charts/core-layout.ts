import type { Box } from './paint-series';

/** Cells somewhat wider than tall suit both a small chart and a number. */
const BEST_ASPECT = 1.6;

/** Fills the area with `count` equal cells, as large and as evenly filled as they can be. */
export function layOutCores(count: number, width: number, height: number, gap: number): Box[] {
  let best = { columns: 1, score: -Infinity };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const side = Math.min(width / columns / BEST_ASPECT, height / rows);
    const score = side * (count % columns === 0 ? 1.25 : 1);
    if (score > best.score) best = { columns, score };
  }
  const { columns } = best;
  const [stepX, stepY] = [(width + gap) / columns, (height + gap) / Math.ceil(count / columns)];
  return Array.from({ length: count }, (_, index) => {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    const [x, y] = [Math.round(column * stepX), Math.round(row * stepY)];
    return {
      x,
      y,
      width: Math.round((column + 1) * stepX - gap) - x,
      height: Math.round((row + 1) * stepY - gap) - y,
    };
  });
}
