import { unpackHistory } from '../../core/recording/packed';
import { Recording } from '../../core/recording/recording';
import { rowsBy, splice } from '../../core/recording/splice';
import type { TimeRange } from '../../shared/frame';
import type { Outline } from '../../shared/library';
import type { MetricId } from '../../shared/metrics';
import { reasonOf } from '../refusal';
import { coalesced } from './coalesced';
import { UNJUDGED } from './feed';
import { isJudging, type Scene } from './scene';
import type { Reader } from './source';
import { ROWS_ACROSS } from './survey';
import { holdsWanted, restage, timeline, type Detail } from './timeline';
import { onWanted, wantedMetrics } from './wanted';

/** A range is judged once it has stood still for this long, so a drag asks for one verdict. */
const SETTLE_MS = 80;
/** The latest figures and the rail's sparklines need this much of the present in full. */
const KEPT_IN_FULL_MS = 60_000;

/** Views redraw whatever depends on an object that is new, even if it says the same. */
export function unlessSame<Value>(next: Value, previous: Value): Value {
  return JSON.stringify(next) === JSON.stringify(previous) ? previous : next;
}

function detailOf(outline: Outline, range: TimeRange, asked: MetricId[]): Detail {
  const { overview, extent, source, machine } = timeline.getState();
  const { columns, rows, events } = unpackHistory(outline.history);
  const until = source ? Infinity : extent.to - KEPT_IN_FULL_MS;
  const patch = { columns, events, rows: rows.filter((row) => row.end <= until) };
  const whole = overview.toHistory();
  const around = { columns, rows: rowsBy(columns, whole), events: whole.events };
  return {
    range,
    metrics: new Set(asked),
    recording: new Recording(splice(around, patch)),
    machine: unlessSame(outline.machine, machine),
    health: outline.health,
  };
}

/** Shows why a read failed. A verdict that was about another time goes, as no other will replace it. */
export function fail(error: unknown): void {
  const { subject, judged } = timeline.getState();
  restage({ fault: reasonOf(error), ...(subject !== judged && { ...UNJUDGED, judged: null }) });
}

function followsGrowth({ source, subject, extent }: Scene, earlier: TimeRange): boolean {
  return !!source && subject?.to === extent.to && subject.from === earlier.from;
}

let stopReading: (() => void) | undefined;

/**
 * From now on, fetches the detail and the verdict that the timeline lacks from this reader. The
 * signal ends when another takes over, whose requests never wait for this one's.
 */
export function readFrom(reader: Reader): AbortSignal {
  stopReading?.();
  const controller = new AbortController();
  const { signal } = controller;
  let settling: ReturnType<typeof setTimeout> | undefined;

  const refine = coalesced(async () => {
    const scene = timeline.getState();
    const { lacking: range } = scene;
    if (signal.aborted || !range) return;
    const slot = range === scene.range ? 'detail' : 'selectionDetail';
    const detail = scene[slot];
    try {
      // What is on screen can depend on the answer, so a second request for a range only adds.
      const earlier = detail?.range === range ? detail.metrics : [];
      const metrics = [...new Set([...earlier, ...wantedMetrics()])];
      const outline = await reader.outline(range, ROWS_ACROSS, metrics);
      if (!signal.aborted) restage({ [slot]: detailOf(outline, range, metrics) });
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  });

  const judge = coalesced(async () => {
    const scene = timeline.getState();
    const { subject } = scene;
    if (signal.aborted || !subject || !isJudging(scene)) return;
    const stillWanted = () => !signal.aborted && timeline.getState().subject === subject;
    try {
      const { verdict, findings, episodes, phases, timeShares } = await reader.report(subject);
      // A growing file may outrun every answer, so there the last is kept, named by its own range.
      const grown = !signal.aborted && followsGrowth(timeline.getState(), subject);
      if (stillWanted() || grown)
        timeline.setState({ verdict, findings, episodes, phases, timeShares, judged: subject });
    } catch (error) {
      if (stillWanted()) fail(error);
    }
  });

  const unsubscribe = timeline.subscribe((scene, before) => {
    if (scene.refining) refine();
    // The charts come first.
    const ready = isJudging(scene) && !scene.refining && scene.overview.span !== null;
    if (!ready || scene.subject !== before.subject) {
      clearTimeout(settling);
      settling = undefined;
    }
    if (ready) settling ??= setTimeout(judge, SETTLE_MS);
  });
  // In a microtask, by when every part that is coming on screen has named its metrics.
  const stopWanting = onWanted(() =>
    queueMicrotask(() => {
      const { detail, selectionDetail } = timeline.getState();
      if ([detail, selectionDetail].some((one) => one && !holdsWanted(one))) restage();
    }),
  );
  stopReading = () => {
    stopWanting();
    controller.abort();
    clearTimeout(settling);
    unsubscribe();
  };
  return signal;
}
