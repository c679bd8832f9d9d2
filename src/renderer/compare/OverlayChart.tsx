import { useCallback, useEffect, useMemo, type KeyboardEvent } from 'react';
import { format } from '../../shared/format';
import { describeMetric } from '../../shared/metrics';
import { Axes } from '../charts/Axes';
import { roundCeiling } from '../charts/ceiling';
import chart from '../charts/Chart.module.css';
import crosshair from '../charts/Crosshair.module.css';
import { paintLayers, type Layer } from '../charts/paint-series';
import { fractionAt, hideCrosshair } from '../charts/pointing';
import { TimeAxis } from '../charts/TimeAxis';
import { useCanvas, type Paint } from '../charts/use-canvas';
import type { Tone } from '../resources';
import { moveCrosshair, useCrosshair } from '../state/crosshair';
import { useSceneStore } from '../state/scene';
import { clamp, timeAt } from '../state/viewport';
import { valueAt, type Lane } from './lanes';
import styles from './Overlays.module.css';
import { SIDE_IDS, SIDE_LABELS, type SideId } from './sides';

const SHARES_BY_KEY: Partial<Record<string, number>> = {
  ArrowLeft: -0.02,
  ArrowRight: 0.02,
  Home: -1,
  End: 1,
};

export function LineKey({ side, tone }: { side: SideId; tone?: Tone }) {
  return <span className={styles.lineKey} data-line={side} data-resource={tone} />;
}

function layersOf({ tone, sides }: Lane): Layer[] {
  const looks = {
    before: { tone: 'text-quiet', mark: 'dashed' },
    after: { tone, mark: 'area' },
  } as const;
  return [
    ...SIDE_IDS.map((side) => ({
      ...looks[side],
      runs: sides[side].runs.flat(),
      weight: 'faint' as const,
    })),
    // Dashes go on top, so that both sides show where they are equal.
    ...SIDE_IDS.toReversed().map((side) => ({
      ...looks[side],
      runs: sides[side].mean,
      weight: 'bold' as const,
    })),
  ];
}

function ceilingOf({ id, sides }: Lane): number {
  const { unit } = describeMetric(id);
  const samples = SIDE_IDS.flatMap((side) => sides[side].runs.flat(2));
  const peak = samples.reduce((most, { max }) => Math.max(most, max), 0);
  return unit === 'percent' ? 100 : roundCeiling(peak, unit);
}

function followKeys(event: KeyboardEvent): void {
  const share = SHARES_BY_KEY[event.key];
  if (!share) return;
  event.preventDefault();
  moveCrosshair(clamp((useCrosshair.getState().fraction ?? 0) + share, 0, 1));
}

/** One chart's part of the shared crosshair, which reads out each side's mean. */
function Readout({ lane: { id, title, tone, sides } }: { lane: Lane }) {
  const fraction = useCrosshair((state) => state.fraction);
  const { range, clock } = useSceneStore().getState();
  useEffect(() => hideCrosshair, []);
  const time = timeAt(range, fraction ?? 0);
  const moment = clock.moment(time, range.to < 60_000);
  const textOf = (side: SideId) => format(valueAt(sides[side].mean, time), describeMetric(id).unit);
  return (
    <div
      className={crosshair.surface}
      role="slider"
      tabIndex={0}
      aria-label={`${title} over time`}
      aria-valuenow={Math.round((fraction ?? 0) * 100)}
      aria-valuetext={[moment, ...SIDE_IDS.map((side) => `${side} ${textOf(side)}`)].join(', ')}
      onPointerMove={({ clientX, currentTarget }) =>
        moveCrosshair(fractionAt(clientX, currentTarget))
      }
      onPointerLeave={hideCrosshair}
      onKeyDown={followKeys}
      onFocus={() => moveCrosshair(fraction ?? 0)}
      onBlur={({ relatedTarget }) => relatedTarget?.role !== 'slider' && hideCrosshair()}
    >
      {fraction !== null && (
        <div className={crosshair.line} style={{ left: `${fraction * 100}%` }}>
          <div className={crosshair.readout} data-flipped={fraction > 0.5} data-testid="readout">
            <time>{moment}</time>
            {SIDE_IDS.map((side) => (
              <span key={side} className={crosshair.reading}>
                <LineKey side={side} tone={tone} />
                {SIDE_LABELS[side]}
                <b>{textOf(side)}</b>
              </span>
            ))}
          </div>
        </div>
      )}
    </div>
  );
}

export function OverlayChart({ lane }: { lane: Lane }) {
  const ceiling = useMemo(() => ceilingOf(lane), [lane]);
  const { ref, size } = useCanvas(
    useCallback<Paint>(
      (context, { width, height, rem }, { range }) => {
        const box = { x: 0, y: 0, width, height };
        paintLayers(context, layersOf(lane), { range, box, ceiling, lineWidth: (rem * 1.75) / 16 });
      },
      [lane, ceiling],
    ),
  );
  const unmeasured = SIDE_IDS.find((side) => lane.sides[side].runs.length === 0);
  return (
    <div className={styles.lane}>
      <h3>
        {lane.title} {unmeasured && <small>not measured {unmeasured}</small>}
      </h3>
      <div className={chart.chart} data-time-labels data-chart={lane.title}>
        <div className={chart.plot}>
          {size && <TimeAxis size={size} labelled />}
          {size && <Axes size={size} ceiling={ceiling} unit={describeMetric(lane.id).unit} />}
          <canvas ref={ref} className={chart.canvas} aria-hidden />
          <Readout lane={lane} />
        </div>
      </div>
    </div>
  );
}
