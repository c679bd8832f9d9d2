import { useCallback, useRef } from 'react';
import { useShows } from '../state/wanted';
import styles from './Chart.module.css';
import { paintSeries } from './paint-series';
import { metricsOf, type Series } from './series';
import { useCanvas, type Paint } from './use-canvas';

const SPAN_MS = 60_000;
const spanAcross = () => SPAN_MS;

/** The last minute, or in the past all the time on show, without axes. */
export function Sparkline({ series }: { series: Series[] }) {
  useShows(metricsOf(series));
  const ceiling = useRef(0);
  const paint = useCallback<Paint>(
    (context, { width, height, rem }, { recording, range, subject }) => {
      ceiling.current = paintSeries(context, {
        recording,
        range: subject ? range : { from: range.to - SPAN_MS, to: range.to },
        series,
        box: { x: 0, y: rem / 8, width, height: height - rem / 8 },
        lineWidth: rem / 16,
        previousCeiling: ceiling.current,
      });
    },
    [series],
  );
  const { ref } = useCanvas(paint, spanAcross);
  return <canvas ref={ref} className={styles.canvas} aria-hidden />;
}
