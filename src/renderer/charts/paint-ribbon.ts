import { downsample } from '../../core/recording/downsample';
import type { MetricId } from '../../shared/metrics';
import type { Scene } from '../state/scene';
import { colour } from './palette';
import type { CanvasSize } from './use-canvas';
import { WAITS } from './waits';

const PIXELS_PER_COLUMN = 3;
const OPACITY = { solid: 0.9, pale: 0.45, striped: 0.3 };
/** Thinner slices cannot be made out, and need no place in the legend. */
const LEAST_NAMED_PERCENT = 5;

function hatch(
  context: CanvasRenderingContext2D,
  area: Path2D,
  { device, rem, width }: CanvasSize,
) {
  const pitch = (rem * 0.375 * device.width) / width;
  context.save();
  context.clip(area);
  context.beginPath();
  for (let x = -device.height; x < device.width; x += pitch) {
    context.moveTo(x, device.height);
    context.lineTo(x + device.height, 0);
  }
  context.globalAlpha = OPACITY.solid;
  context.lineWidth = pitch / 3;
  context.stroke();
  context.restore();
}

/** Stacks the waits, and leaves bare whatever time is unknown. Returns those that can be seen. */
export function paintRibbon(
  context: CanvasRenderingContext2D,
  size: CanvasSize,
  { recording, range }: Scene,
): MetricId[] {
  // Whole device pixels, so that no seam shows between columns.
  context.resetTransform();
  const { width, height } = size.device;
  const x = (time: number) => Math.round(((time - range.from) / (range.to - range.from)) * width);
  const y = (percent: number) => Math.round(height * (1 - Math.min(1, percent / 100)));
  const stackedByEnd = new Map<number, number>();
  const shown: MetricId[] = [];
  for (const { id, tone, shade } of WAITS) {
    const columns = downsample(recording, id, range, size.width / PIXELS_PER_COLUMN)
      .flat()
      .filter(({ mean }) => mean > 0);
    if (columns.length === 0) continue;
    const area = new Path2D();
    for (const { start, end, mean } of columns) {
      const base = stackedByEnd.get(end) ?? 0;
      stackedByEnd.set(end, base + mean);
      area.rect(x(start), y(base + mean), x(end) - x(start), y(base) - y(base + mean));
    }
    context.fillStyle = context.strokeStyle = colour(tone);
    context.globalAlpha = OPACITY[shade ?? 'solid'];
    context.fill(area);
    if (shade === 'striped') hatch(context, area, size);
    if (columns.some(({ mean }) => mean >= LEAST_NAMED_PERCENT)) shown.push(id);
  }
  return shown;
}
