import { useCallback } from 'react';
import type { MetricId } from '../../shared/metrics';
import { spanOf } from '../state/scene';
import { useShows } from '../state/wanted';
import styles from './Chart.module.css';
import { Crosshair } from './Crosshair';
import { MarkLines } from './MarkLines';
import { paintRibbon } from './paint-ribbon';
import { metricsOf } from './series';
import { useCanvas, type Paint } from './use-canvas';
import { WAITS } from './waits';

const TITLE = 'Job’s time';

/** Where the job's time went, moment by moment. `onPaint` is told which waits are on show. */
export function Ribbon({ onPaint }: { onPaint?(shown: MetricId[]): void }) {
  useShows(metricsOf(WAITS));
  const paint = useCallback<Paint>(
    (context, size, scene) => {
      const shown = paintRibbon(context, size, scene);
      onPaint?.(shown);
    },
    [onPaint],
  );
  const { ref } = useCanvas(paint, spanOf);
  return (
    <div className={styles.chart} data-chart={TITLE}>
      <div className={styles.plot}>
        <canvas ref={ref} className={styles.ribbon} aria-hidden />
        <MarkLines />
        <Crosshair title={TITLE} series={WAITS} stacked />
      </div>
    </div>
  );
}
