import { memo } from 'react';
import { CartesianGrid, LineChart, XAxis, YAxis } from 'recharts';
import { format } from '../../shared/format';
import type { Unit } from '../../shared/metrics';
import styles from './Chart.module.css';
import type { CanvasSize } from './use-canvas';

interface Props {
  /** Of the plot. Labels hang outside it, in gutters that the chart leaves. */
  size: CanvasSize;
  ceiling: number;
  unit: Unit;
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

/** The value axis and its grid. They depend on size and scale alone, so new frames never reach Recharts. */
export const Axes = memo(function Axes({ size, ceiling, unit }: Props) {
  const { width, height, rem } = size;
  const gutterWidth = 6 * rem;
  return (
    <div className={styles.axes} aria-hidden>
      <LineChart
        width={width + gutterWidth}
        height={height}
        data={CORNERS}
        margin={NO_MARGIN}
        accessibilityLayer={false}
      >
        <CartesianGrid
          stroke="var(--grid)"
          shapeRendering="crispEdges"
          vertical={false}
          syncWithTicks
        />
        <XAxis {...AXIS} dataKey="x" hide />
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
