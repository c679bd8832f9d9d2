import { useEffect, type KeyboardEvent, type PointerEvent } from 'react';
import { format } from '../../shared/format';
import { describeMetric } from '../../shared/metrics';
import { moveCrosshair, useCrosshair } from '../state/crosshair';
import { useScene, useSceneStore } from '../state/scene';
import { clamp, timeAt } from '../state/viewport';
import styles from './Crosshair.module.css';
import type { Series } from './series';
import { Swatch } from './Swatch';
import { formatClock } from './time-ticks';

const STEPS_ACROSS = 60;
const STEPS_BY_KEY: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -STEPS_ACROSS,
};

const hide = () => moveCrosshair(null);

function followPointer({ clientX, currentTarget }: PointerEvent<HTMLElement>): void {
  const { left, width } = currentTarget.getBoundingClientRect();
  moveCrosshair(clamp((clientX - left) / width, 0, 1));
}

function followKeys(event: KeyboardEvent): void {
  if (event.key === 'Escape') hide();
  const steps = STEPS_BY_KEY[event.key];
  if (!steps) return;
  event.preventDefault();
  const size = event.shiftKey ? 0.1 / STEPS_ACROSS : 1 / STEPS_ACROSS;
  moveCrosshair(clamp((useCrosshair.getState().fraction ?? 1) + steps * size, 0, 1));
}

/** One chart's part of the shared crosshair. To a screen reader it is a slider through time. */
export function Crosshair({ title, series }: { title: string; series: Series[] }) {
  const fraction = useCrosshair((crosshair) => crosshair.fraction);
  const time = useScene(({ range }) => (fraction === null ? null : timeAt(range, fraction)));
  const { recording, range } = useSceneStore().getState();
  useEffect(() => hide, []);

  const clock = time && formatClock(time, range.to - range.from < 60_000 ? 'tenth' : 'second');
  const readings =
    time === null
      ? []
      : series.map((one) => ({
          ...one,
          text: format(recording.valueAt(one.id, time), describeMetric(one.id).unit),
        }));
  const spoken = [clock ?? 'Latest', ...readings.map(({ label, text }) => `${label} ${text}`)];

  return (
    <div
      className={styles.surface}
      role="slider"
      tabIndex={0}
      aria-label={`${title} over time`}
      aria-valuenow={Math.round((fraction ?? 1) * 100)}
      aria-valuetext={spoken.join(', ')}
      onPointerMove={followPointer}
      onPointerLeave={hide}
      onKeyDown={followKeys}
      onFocus={({ target }) => target.matches(':focus-visible') && moveCrosshair(fraction ?? 1)}
      onBlur={({ relatedTarget }) => relatedTarget?.role !== 'slider' && hide()}
    >
      {fraction !== null && (
        <div className={styles.line} style={{ left: `${fraction * 100}%` }}>
          <div className={styles.readout} data-flipped={fraction > 0.5} data-testid="readout">
            <time>{clock}</time>
            {time && !recording.rowAt(time) ? (
              <span>Not recorded</span>
            ) : (
              <div className={styles.readings} data-columns={series.length > 3 ? 2 : 1}>
                {readings.map((reading) => (
                  <span key={reading.id} className={styles.reading}>
                    <Swatch {...reading} />
                    {reading.label}
                    <b>{reading.text}</b>
                  </span>
                ))}
              </div>
            )}
          </div>
        </div>
      )}
    </div>
  );
}
