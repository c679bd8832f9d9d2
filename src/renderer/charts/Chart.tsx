import { lazy, Suspense, useCallback, useRef, useState } from 'react';
import type { TimeRange } from '../../shared/frame';
import { firstFigures } from '../first-figures';
import { spanOf, type Scene } from '../state/scene';
import { unitOf } from './ceiling';
import styles from './Chart.module.css';
import { Crosshair } from './Crosshair';
import { paintBands } from './paint-bands';
import { paintSeries } from './paint-series';
import type { Series } from './series';
import { useCanvas, type Paint } from './use-canvas';

interface Props {
  title: string;
  series: Series[];
  /** Off for a chart that shares the time axis of the one below. */
  timeLabels?: boolean;
  /** The time whose limit tops the chart. An earlier job on screen may have had a far higher one. */
  limitRangeOf?(scene: Scene): TimeRange | null;
}

// Recharts is most of the bundle, so the first figures do not wait for it.
const Axes = lazy(async () => {
  await firstFigures;
  return { default: (await import('./Axes')).Axes };
});

/** Three layers: axes that stand still, a canvas painted each frame, and the crosshair. */
export function Chart({ title, series, timeLabels = true, limitRangeOf }: Props) {
  const [ceiling, setCeiling] = useState(0);
  const painted = useRef(0);
  const paint = useCallback<Paint>(
    (context, size, scene) => {
      const { width, height, rem } = size;
      const { recording, range } = scene;
      paintBands(context, size, scene);
      const previousCeiling = painted.current;
      painted.current = paintSeries(context, {
        recording,
        range,
        series,
        box: { x: 0, y: 0, width, height },
        lineWidth: (rem * 1.5) / 16,
        previousCeiling,
        limitRange: limitRangeOf?.(scene),
      });
      if (painted.current !== previousCeiling) setCeiling(painted.current);
    },
    [series, limitRangeOf],
  );
  const { ref, size } = useCanvas(paint, spanOf);
  return (
    <div className={styles.chart} data-time-labels={timeLabels} data-chart={title}>
      <div className={styles.plot}>
        <Suspense>
          {size && ceiling > 0 && (
            <Axes size={size} ceiling={ceiling} unit={unitOf(series)} timeLabels={timeLabels} />
          )}
        </Suspense>
        <canvas ref={ref} className={styles.canvas} aria-hidden />
        <Crosshair title={title} series={series} />
      </div>
    </div>
  );
}
