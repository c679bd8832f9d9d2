import { waitingPercent } from '../../core/diagnosis/waits';
import type { Recording } from '../../core/recording/recording';
import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import { colour } from '../charts/palette';
import type { CanvasSize } from '../charts/use-canvas';
import { clamp, fractionOf } from '../state/viewport';

/** The first that was recorded stands for how hard the machine worked. */
const WORK: MetricId[] = ['gpu.busy', 'cpu.busy'];
/** Of the height, so that an idle machine still differs from one that was not recorded. */
const LEAST_WORK_PERCENT = 6;
const WORK_OPACITY = 0.3;

/** Work in grey, and over it the share of the job's time that went in waiting. */
export function paintStrip(
  context: CanvasRenderingContext2D,
  { device: { width, height } }: CanvasSize,
  recording: Recording,
  range: TimeRange,
): void {
  context.resetTransform();
  const rows = recording.rowsIn(range);
  const x = (time: number) => clamp(fractionOf(range, time), 0, 1) * width;

  function fill(percentOf: (row: Row) => number): void {
    // Each pixel takes the mean of the rows that touch it, by how much of it they cover.
    const [sums, covers] = [new Float64Array(width), new Float64Array(width)];
    for (const row of rows) {
      const [left, right, percent] = [x(row.start), x(row.end), percentOf(row)];
      for (let column = Math.floor(left); column < right; column++) {
        const cover = Math.min(right, column + 1) - Math.max(left, column);
        sums[column] = (sums[column] as number) + percent * cover;
        covers[column] = (covers[column] as number) + cover;
      }
    }
    sums.forEach((sum, column) => {
      const tall = sum && (Math.min(100, sum / (covers[column] as number)) / 100) * height;
      if (tall > 0) context.fillRect(column, height - tall, 1, tall);
    });
  }

  const workOf = (row: Row) =>
    WORK.map((id) => recording.valueIn(id, row)).find((it) => it !== null);
  context.fillStyle = colour('rest');
  context.globalAlpha = WORK_OPACITY;
  fill((row) => Math.max(LEAST_WORK_PERCENT, workOf(row) ?? 0));
  context.fillStyle = colour('lost');
  context.globalAlpha = 1;
  fill((row) => waitingPercent(recording, row));
}
