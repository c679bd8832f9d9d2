import { useCallback, useMemo } from 'react';
import { createStore } from 'zustand';
import { unpackHistory } from '../../core/recording/packed';
import { Recording } from '../../core/recording/recording';
import type { Comparison } from '../../shared/comparison';
import { elapsedClock } from '../charts/clock';
import { succeeded } from '../notices/notify';
import { contentsOf } from '../recordings/describe';
import { accepted } from '../refusal';
import { SceneContext, useSceneStore } from '../state/scene';
import { lengthOf } from '../state/viewport';
import panels from './Comparison.module.css';
import {
  CHARTED_METRICS,
  lanesOf,
  POINTS_ACROSS,
  tracesOf,
  type Lane,
  type RunTraces,
} from './lanes';
import { LineKey, OverlayChart } from './OverlayChart';
import styles from './Overlays.module.css';
import { SIDE_IDS, SIDE_LABELS, type Chosen, type SideId } from './sides';
import { useAnswer } from './use-answer';

/** More lines than this on a side show nothing new. */
const MOST_RUNS = 20;

interface Props {
  comparison: Comparison;
  sides: Chosen;
}

interface Charted {
  lanes: Lane[];
  lengthMs: number;
  /** Some runs that count are not drawn. */
  partial: boolean;
}

function chartableRuns({ comparison, sides }: Props, side: SideId) {
  return comparison[side].runs.flatMap(({ excluded, range, fileIndex }) => {
    const listed = sides[side][fileIndex];
    const timed = listed && contentsOf(listed)?.times !== 'order';
    return range && timed && excluded === null ? { id: listed.id, range } : [];
  });
}

async function readRuns(props: Props, signal: AbortSignal): Promise<Charted> {
  const traces: Record<SideId, RunTraces[]> = { before: [], after: [] };
  let [lengthMs, partial] = [0, false];
  for (const side of SIDE_IDS) {
    const runs = chartableRuns(props, side);
    partial ||= runs.length > MOST_RUNS;
    for (const run of runs.slice(0, MOST_RUNS)) {
      signal.throwIfAborted();
      const outline = await window.stallwatch.outlineRecording({
        ...run,
        maxRows: POINTS_ACROSS,
        metrics: CHARTED_METRICS,
      });
      const recording = new Recording(unpackHistory(accepted(outline).history));
      traces[side].push(tracesOf(recording, run.range));
      lengthMs = Math.max(lengthMs, lengthOf(run.range));
    }
  }
  return { lanes: lanesOf(traces), lengthMs, partial };
}

function Charts({ lanes, lengthMs, partial }: Charted) {
  const outer = useSceneStore();
  // Axes and canvases follow a scene. This one stands still, and runs from zero.
  const elapsed = useMemo(() => {
    const range = { from: 0, to: lengthMs };
    return createStore(() => ({ ...outer.getState(), range, live: false, clock: elapsedClock(0) }));
  }, [outer, lengthMs]);
  if (lanes.length === 0)
    return <p className={styles.waiting}>No run that counts has timed samples.</p>;
  return (
    <SceneContext value={elapsed}>
      {lanes.map((lane) => (
        <OverlayChart key={lane.id} lane={lane} />
      ))}
      {partial && (
        <p className={panels.quiet}>The first {MOST_RUNS} runs of each side are drawn.</p>
      )}
    </SceneContext>
  );
}

export function Overlays({ comparison, sides }: Props) {
  const answer = useAnswer<Charted>(
    useCallback(
      (signal: AbortSignal) => readRuns({ comparison, sides }, signal).then(succeeded),
      [comparison, sides],
    ),
  );
  return (
    <section className={panels.panel} aria-label="Charts">
      <div className={panels.titled}>
        <h2 className={panels.heading}>From the start of each run</h2>
        <p className={styles.legend}>
          {SIDE_IDS.map((side) => (
            <span key={side}>
              <LineKey side={side} />
              {SIDE_LABELS[side]}
            </span>
          ))}
          <span>Runs are faint, means bold</span>
        </p>
      </div>
      {answer?.ok ? (
        <Charts {...answer.value} />
      ) : (
        <p className={styles.waiting} data-private>
          {answer?.reason ?? 'Reading the runs…'}
        </p>
      )}
    </section>
  );
}
