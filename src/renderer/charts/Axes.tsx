import { memo } from 'react';
import { CartesianGrid, LineChart, XAxis, YAxis } from 'recharts';
import { format } from '../../shared/format';
import type { Unit } from '../../shared/metrics';
import { spanOf, useScene } from '../state/scene';
import styles from './Chart.module.css';
import { timeTicks } from './time-ticks';
import type { CanvasSize } from './use-canvas';

interface Props {
  /** Of the plot. Labels hang outside it, in gutters that the chart leaves. */
  size: CanvasSize;
  ceiling: number;
  unit: Unit;
  timeLabels: boolean;
}

const NO_MARGIN = { top: 0, right: 0, bottom: 0, left: 0 };
const CORNERS = [
  { x: 0, y: 0 },
  { x: 1, y: 1 },
];
const AXIS = {
  type: 'number' as const,
  domain: [0, 1],
  interval: 0 as const,
  axisLine: false,
  tickLine: false,
  tickSize: 0,
};

function valueTicks({ height, rem }: CanvasSize): number[] {
  if (height < 3.5 * rem) return [0, 1];
  return height < 12 * rem ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1];
}

/** Grid and labels. They depend on size and scale alone, so new frames never reach Recharts. */
export const Axes = memo(function Axes({ size, ceiling, unit, timeLabels }: Props) {
  const spanMs = useScene(spanOf);
  const end = useScene(({ range, live }) => (live ? null : range.to));
  const { width, height, rem } = size;
  const ticks = timeTicks(spanMs, end, Math.max(2, Math.min(8, width / (5 * rem))));
  const [gutterWidth, gutterHeight] = [6 * rem, 2 * rem];
  return (
    <div className={styles.axes} aria-hidden>
      <LineChart
        width={width + gutterWidth}
        height={height + gutterHeight}
        data={CORNERS}
        margin={NO_MARGIN}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke="var(--grid)" shapeRendering="crispEdges" syncWithTicks />
        <XAxis
          {...AXIS}
          dataKey="x"
          height={gutterHeight}
          ticks={ticks.map((tick) => tick.at)}
          tick={({ x, y, index }) => {
            const { at = 0, label } = ticks[index] ?? {};
            const anchor = at * width < 1.5 * rem ? 'start' : at === 1 ? 'end' : 'middle';
            return (
              <text x={x} y={y} dy="1.15em" textAnchor={anchor}>
                {timeLabels && label}
              </text>
            );
          }}
        />
        <YAxis
          {...AXIS}
          dataKey="y"
          orientation="right"
          width={gutterWidth}
          ticks={valueTicks(size)}
          tick={({ x, y, payload }) => {
            const share = Number(payload.value);
            const dy = share === 1 ? '0.7em' : share === 0 ? 0 : '0.35em';
            return (
              <text x={x} y={y} dx="0.5em" dy={dy}>
                {share === 0 ? '0' : format(share * ceiling, unit)}
              </text>
            );
          }}
        />
      </LineChart>
    </div>
  );
});
