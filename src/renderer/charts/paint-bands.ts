import type { TimeRange } from '../../shared/frame';
import { spotlit } from '../diagnosis/judgements';
import type { Scene } from '../state/scene';
import { colour } from './palette';
import type { CanvasSize } from './use-canvas';

const HIGHLIGHT_OPACITY = 0.09;
const EDGE_OPACITY = 0.6;

/** Shades recurring gaps, and the time that the chosen evidence is about. */
export function paintBands(
  context: CanvasRenderingContext2D,
  { width, height }: CanvasSize,
  scene: Scene,
): void {
  const { range, findings } = scene;
  const x = (time: number) => Math.round(((time - range.from) / (range.to - range.from)) * width);
  function fill({ from, to }: TimeRange, opacity: number) {
    context.globalAlpha = opacity;
    context.fillRect(x(from), 0, Math.max(1, x(to) - x(from)), height);
  }

  const highlight = spotlit(scene)?.finding.range;
  if (highlight) {
    context.fillStyle = colour('focus');
    fill(highlight, HIGHLIGHT_OPACITY);
    for (const edge of [highlight.from, highlight.to]) fill({ from: edge, to: edge }, EDGE_OPACITY);
  }
  for (const gap of findings.flatMap(({ recurrence }) => recurrence?.gaps ?? [])) {
    context.fillStyle = colour('stall');
    fill(gap, 1);
  }
}
