import type { Meter } from '../../core/telling/meters';
import type { Page } from './page';

const BAR_WIDTH = { least: 6, most: 20 };

/** Sets groups of meters in shared columns. Bars give way first on a narrow terminal. */
export function drawMeters(page: Page, groups: Meter[][]): string[][] {
  const widest = (field: 'label' | 'figure'): number =>
    Math.max(0, ...groups.flat().map((meter) => meter[field].length));
  const labelWidth = widest('label') + 2;
  const room = page.bodyWidth - labelWidth - widest('figure') - 2;
  const barWidth = Math.min(BAR_WIDTH.most, room);

  function draw({ label, share, figure }: Meter): string[] {
    if (barWidth < BAR_WIDTH.least) return page.paragraph(`${label}: ${figure.trim()}`);
    const filled = Math.round(Math.min(1, share ?? 0) * barWidth);
    const track = (share === null ? ' ' : '·').repeat(barWidth - filled);
    const bar = page.paint.cyan('━'.repeat(filled)) + page.paint.dim(track);
    return [`${label.padEnd(labelWidth)}${bar}  ${figure}`];
  }
  return groups.map((meters) => meters.flatMap(draw));
}
