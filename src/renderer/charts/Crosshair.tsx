import { useEffect, type KeyboardEvent } from 'react';
import { format } from '../../shared/format';
import { describeMetric } from '../../shared/metrics';
import { moveCrosshair, useCrosshair } from '../state/crosshair';
import { beginSelecting, finishSelecting } from '../state/selecting';
import { spanOf, useScene } from '../state/scene';
import { clamp, timeAt } from '../state/viewport';
import styles from './Crosshair.module.css';
import { hideCrosshair, useChartPointer } from './pointing';
import { SelectedBand } from './SelectedBand';
import type { Series } from './series';
import { Swatch } from './Swatch';
import { useWheel } from './use-wheel';

const STEPS_ACROSS = 60;
const MOST_STACKED_READINGS = 2;
const STEPS_BY_KEY: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -STEPS_ACROSS,
};

function followKeys(event: KeyboardEvent): void {
  const { anchor, fraction } = useCrosshair.getState();
  if (event.key === 'Escape') hideCrosshair();
  if (event.key === 'Enter') {
    if (anchor === null) beginSelecting(fraction ?? 1);
    else finishSelecting();
  }
  const steps = STEPS_BY_KEY[event.key];
  if (!steps) return;
  event.preventDefault();
  const size = event.shiftKey ? 0.1 / STEPS_ACROSS : 1 / STEPS_ACROSS;
  moveCrosshair(clamp((fraction ?? 1) + steps * size, 0, 1));
}

interface Props {
  title: string;
  series: Series[];
  /** The series are parts of a whole, and only the largest are read out. */
  stacked?: boolean;
}

/** One chart's part of the shared crosshair. To a screen reader it is a slider through time. */
export function Crosshair({ title, series, stacked = false }: Props) {
  const fraction = useCrosshair((crosshair) => crosshair.fraction);
  const time = useScene(({ range }) => (fraction === null ? null : timeAt(range, fraction)));
  const recording = useScene((scene) => scene.recording);
  const clock = useScene((scene) => scene.clock);
  const fine = useScene((scene) => spanOf(scene) < 60_000);
  const pointer = useChartPointer();
  useEffect(() => hideCrosshair, []);

  const moment = time === null ? null : clock.moment(time, fine);
  const all =
    time === null
      ? []
      : series.map((one) => {
          const value = recording.valueAt(one.id, time);
          return { ...one, size: value ?? 0, text: format(value, describeMetric(one.id).unit) };
        });
  const readings = stacked
    ? all
        .filter(({ size }) => size >= 1)
        .sort((a, b) => b.size - a.size)
        .slice(0, MOST_STACKED_READINGS)
    : all;
  const spoken = [moment ?? 'Latest', ...readings.map(({ label, text }) => `${label} ${text}`)];

  return (
    <div
      ref={useWheel(true)}
      className={styles.surface}
      role="slider"
      tabIndex={0}
      aria-label={`${title} over time`}
      aria-description="Enter begins and finishes a selection"
      aria-valuenow={Math.round((fraction ?? 1) * 100)}
      aria-valuetext={spoken.join(', ')}
      {...pointer}
      onKeyDown={followKeys}
      onFocus={({ target }) => target.matches(':focus-visible') && moveCrosshair(fraction ?? 1)}
      onBlur={({ relatedTarget }) => !relatedTarget?.closest('[data-chart]') && hideCrosshair()}
    >
      <SelectedBand />
      {fraction !== null && (
        <div className={styles.line} style={{ left: `${fraction * 100}%` }}>
          <div
            className={styles.readout}
            data-flipped={!stacked && fraction > (series.length > 3 ? 0.3 : 0.5)}
            style={stacked ? { left: 0, translate: `${-fraction * 100}%` } : undefined}
            data-stacked={stacked}
            data-testid="readout"
          >
            <time>{moment}</time>
            {time !== null && (!recording.rowAt(time) || readings.length === 0) ? (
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
