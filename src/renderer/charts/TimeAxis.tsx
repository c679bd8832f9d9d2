import { useShallow } from 'zustand/react/shallow';
import type { TimeRange } from '../../shared/frame';
import { spanOf, useScene, type Scene } from '../state/scene';
import { clamp } from '../state/viewport';
import styles from './Chart.module.css';
import { ageTicks, LEAST_DATED_MS, type Tick } from './time-ticks';
import type { CanvasSize } from './use-canvas';

/** Ticks this near an end have their labels turned inwards. */
const EDGE = 0.04;

/** Grid lines across the nearest positioned box, with their labels. */
export function TickMarks({
  ticks,
  labels,
}: {
  ticks: Tick[];
  labels: 'below' | 'inside' | 'none';
}) {
  return (
    <div className={styles.ticks} data-labels={labels} aria-hidden>
      {ticks.map(({ at, label, day }, index) => (
        <i
          key={index}
          style={{ left: `${at * 100}%` }}
          data-edge={
            at < EDGE || (day && at < 2 * EDGE) ? 'start' : at > 1 - EDGE ? 'end' : undefined
          }
        >
          {labels !== 'none' && <span>{day ? `${day}, ${label}` : label}</span>}
        </i>
      ))}
    </div>
  );
}

/** Null for a short live one, whose ages stand still. A long one moves on by less than a pixel at a time. */
function datedRange(scene: Scene): TimeRange | null {
  const spanMs = spanOf(scene);
  if (!scene.live) return scene.range;
  if (spanMs < LEAST_DATED_MS) return null;
  const stepMs = spanMs / 1000;
  const to = Math.round(scene.range.to / stepMs) * stepMs;
  return { from: to - spanMs, to };
}

/** Plain elements, since a range moves with each pan. */
export function TimeAxis({ size, labelled }: { size: CanvasSize; labelled: boolean }) {
  const spanMs = useScene(spanOf);
  const range = useScene(useShallow(datedRange));
  const clock = useScene((scene) => scene.clock);
  const stepsOf = (rems: number) => clamp(size.width / (rems * size.rem), 2, 8);
  const close = range ? clock.ticks(range, stepsOf(5)) : ageTicks(spanMs, stepsOf(5));
  // A label with its day takes more room.
  const ticks = range && close[0]?.day ? clock.ticks(range, stepsOf(8)) : close;
  return <TickMarks ticks={ticks} labels={labelled ? 'below' : 'none'} />;
}
