import { useCallback, type PointerEvent } from 'react';
import { format, toFigure } from '../../shared/format';
import { useCrosshair } from '../state/crosshair';
import { useSceneStore, valueNow, type Scene } from '../state/scene';
import { timeAt } from '../state/viewport';
import { useShows } from '../state/wanted';
import styles from './Chart.module.css';
import { layOutCores } from './core-layout';
import { paintSeries, type Box } from './paint-series';
import { colour } from './palette';
import { useCanvas, type CanvasSize, type Paint } from './use-canvas';

interface Cell {
  core: string;
  busy: number | null;
  box: Box;
  rem: number;
}

function cellsOf(count: number, { width, height, rem }: CanvasSize): Box[] {
  return layOutCores(count, width, height, Math.round(count > 32 ? rem / 8 : (rem * 3) / 8));
}

function fillCell(context: CanvasRenderingContext2D, { box, rem }: Cell, opacity: number): void {
  context.beginPath();
  context.roundRect(box.x, box.y, box.width, box.height, Math.min(rem * 0.375, box.height / 6));
  context.globalAlpha = opacity;
  context.fill();
  context.globalAlpha = 1;
}

function paintHistory(context: CanvasRenderingContext2D, cell: Cell, scene: Scene): void {
  const { core, busy, box, rem } = cell;
  const [inset, labelHeight] = [rem * 0.4, rem * 1.25];
  context.save();
  context.fillStyle = colour('cpu');
  fillCell(context, cell, 0.06);
  context.clip();
  paintSeries(context, {
    ...scene,
    series: [{ id: `cpu.${core}.busy`, label: core, tone: 'cpu', mark: 'area' }],
    box: { ...box, y: box.y + labelHeight, height: box.height - labelHeight },
    lineWidth: rem / 16,
    previousCeiling: 0,
  });
  context.restore();
  const middle = box.y + labelHeight * 0.6;
  context.textAlign = 'left';
  context.fillStyle = colour('text-quiet');
  context.fillText(box.width > 7 * rem ? `Core ${core}` : core, box.x + inset, middle);
  context.textAlign = 'right';
  context.fillStyle = colour('text');
  context.fillText(format(busy, 'percent'), box.x + box.width - inset, middle);
}

function paintTile(context: CanvasRenderingContext2D, cell: Cell): void {
  const { busy, box, rem } = cell;
  context.fillStyle = colour(busy === null ? 'grid' : 'cpu');
  fillCell(context, cell, busy === null ? 1 : 0.07 + busy * 0.0058);
  if (box.width < 1.4 * rem || box.height < 0.8 * rem) return;
  context.textAlign = 'center';
  context.fillStyle = colour((busy ?? 0) < 20 ? 'text-quiet' : 'text');
  const { number } = toFigure(busy, 'percent');
  context.fillText(number, box.x + box.width / 2, box.y + box.height / 2 + rem / 32);
}

/** Every core on one canvas: a chart each while they fit, else tiles shaded by load. */
export function CoreGrid({ cores }: { cores: string[] }) {
  useShows(cores.map((core) => `cpu.${core}.busy` as const));
  const store = useSceneStore();
  const fraction = useCrosshair((crosshair) => crosshair.fraction);
  const paint = useCallback<Paint>(
    (context, size, scene) => {
      const { rem } = size;
      const time = timeAt(scene.range, fraction ?? 1);
      const boxes = cellsOf(cores.length, size);
      const roomy = boxes.every(({ width, height }) => width >= 4 * rem && height >= 2.5 * rem);
      context.font = `500 ${rem * (roomy ? 0.6875 : 0.625)}px Inter, sans-serif`;
      context.textBaseline = 'middle';
      boxes.forEach((box, index) => {
        const core = cores[index] ?? '';
        const id = `cpu.${core}.busy` as const;
        const busy = fraction === null ? valueNow(scene, id) : scene.recording.valueAt(id, time);
        const cell = { core, box, rem, busy };
        if (roomy) paintHistory(context, cell, scene);
        else paintTile(context, cell);
      });
    },
    [cores, fraction],
  );
  const { ref, size } = useCanvas(paint);

  function nameCoreUnderPointer({ currentTarget, nativeEvent }: PointerEvent<HTMLElement>) {
    const { offsetX, offsetY } = nativeEvent;
    const index = (size ? cellsOf(cores.length, size) : []).findIndex(
      ({ x, y, width, height }) => offsetX < x + width && offsetY < y + height,
    );
    const core = cores[index];
    currentTarget.title = core
      ? `Core ${core}: ${format(valueNow(store.getState(), `cpu.${core}.busy`), 'percent')}`
      : '';
  }

  return (
    <canvas
      ref={ref}
      className={styles.canvas}
      role="img"
      aria-label={`Busy time of each of ${cores.length} cores`}
      onPointerMove={nameCoreUnderPointer}
    />
  );
}
