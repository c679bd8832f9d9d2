import { lazy, Suspense, useCallback, useRef, useState } from 'react';
import type { TimeRange } from '../../shared/frame';
import { afterPaint } from '../after-paint';
import { spanOf, useScene, type Scene } from '../state/scene';
import { useShows } from '../state/wanted';
import { unitOf } from './ceiling';
import styles from './Chart.module.css';
import { Crosshair } from './Crosshair';
import { paintBands } from './paint-bands';
import { paintSeries } from './paint-series';
import { metricsOf, type Series } from './series';
import { MarkLines } from './MarkLines';
import { TimeAxis } from './TimeAxis';
import { useCanvas, type Paint } from './use-canvas';

interface Props {
  title: string;
  series: Series[];
  /** Off for a chart that shares the time axis of the one below. */
  timeLabels?: boolean;
  /** Off for one that has another's marks named just above it. */
  markLabels?: boolean;
  /** The time whose limit tops the chart. An earlier job on screen may have had a far higher one. */
  limitRangeOf?(scene: Scene): TimeRange | null;
}

// Recharts is most of the bundle, so the first figures do not wait for it.
const Axes = lazy(async () => {
  await afterPaint();
  return { default: (await import('./Axes')).Axes };
});

/** Three layers: axes that stand still, a canvas painted each frame, and the crosshair. */
export function Chart(props: Props) {
  const { title, series, timeLabels = true, markLabels = true, limitRangeOf } = props;
  useShows(metricsOf(series));
  const drawn = useScene((scene) => scene.recording.span !== null);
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
        {size && <TimeAxis size={size} labelled={timeLabels} />}
        <Suspense>
          {size && drawn && ceiling > 0 && (
            <Axes size={size} ceiling={ceiling} unit={unitOf(series)} />
          )}
        </Suspense>
        <canvas ref={ref} className={styles.canvas} aria-hidden />
        <MarkLines labelled={markLabels} />
        <Crosshair title={title} series={series} />
      </div>
    </div>
  );
}
