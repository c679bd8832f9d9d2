import {
  useCallback,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type PointerEvent,
} from 'react';
import { useShallow } from 'zustand/react/shallow';
import { waitingPercent } from '../../core/diagnosis/waits';
import { format } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import { MarkLines } from '../charts/MarkLines';
import { fractionAt, LEAST_DRAG_PIXELS } from '../charts/pointing';
import { TickMarks } from '../charts/TimeAxis';
import { ageTicks, LEAST_DATED_MS } from '../charts/time-ticks';
import { useCanvas, type Paint } from '../charts/use-canvas';
import { useWheel } from '../charts/use-wheel';
import { useFeed } from '../state/feed';
import { useScene, useSceneStore, type Scene } from '../state/scene';
import { centreOn, goToStart, pan, PAN_SHARE, showRange } from '../state/steering';
import { between, clamp, fractionOf, lengthOf, timeAt } from '../state/viewport';
import { paintStrip } from './paint-strip';
import styles from './Timeline.module.css';

/** Live, the strip moves on no more often than this, or than by a thousandth of its length. */
const LEAST_STEP_MS = 20_000;
/** The window can be grabbed this far outside it. A click shows at least four times this. */
const GRIP_PIXELS = 5;
/** Earlier launches are read only when asked for, so the strip has to say that it can go back. */
const INVITATION = { at: 0, label: '← Point here for earlier history' };
const INVITATION_REMS = 11;
const SHARES_BY_KEY: Partial<Record<string, number>> = {
  ArrowLeft: -PAN_SHARE,
  ArrowRight: PAN_SHARE,
  PageUp: -1,
  PageDown: 1,
};

/** All that was recorded, and the range where that reaches further back. */
function stripRangeOf({ extent, range, source, live }: Scene): TimeRange {
  if (source) return extent;
  const stepMs = Math.max(LEAST_STEP_MS, 2 ** Math.ceil(Math.log2(lengthOf(extent) / 1000)));
  const stepped = Math.floor(extent.to / stepMs) * stepMs;
  const to = live ? stepped : Math.max(stepped, range.to);
  return { from: Math.min(extent.from, (live ? to : range.to) - lengthOf(range)), to };
}

/** In shares of the strip. Live stands still at its right end. */
function placeOf(range: TimeRange, strip: TimeRange, live: boolean) {
  const width = Math.min(1, lengthOf(range) / lengthOf(strip)) || 0;
  return { left: live ? 1 - width : clamp(fractionOf(strip, range.from), 0, 1) || 0, width };
}

interface Press {
  clientX: number;
  /** The charts' range when it began. */
  range: TimeRange;
  /** The strip's, which holds for the whole drag. */
  strip: TimeRange;
  onWindow: boolean;
  dragged: boolean;
}

/** Dragging the window moves it, dragging elsewhere draws a new one, and a click goes there. */
function usePointer(strip: TimeRange) {
  const store = useSceneStore();
  const press = useRef<Press | null>(null);
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const handlers = {
    onPointerDown({ button, clientX, currentTarget, pointerId }: PointerEvent<HTMLElement>) {
      if (button !== 0) return;
      currentTarget.setPointerCapture(pointerId);
      const { range, live } = store.getState();
      const { left, width } = placeOf(range, strip, live);
      const offset = Math.abs(fractionAt(clientX, currentTarget) - left - width / 2);
      const onWindow = width < 0.9 && offset <= width / 2 + GRIP_PIXELS / currentTarget.clientWidth;
      press.current = { clientX, range, strip, onWindow, dragged: false };
    },
    onPointerMove({ clientX, currentTarget }: PointerEvent<HTMLElement>) {
      setPointedAt(fractionAt(clientX, currentTarget));
      const held = press.current;
      if (!held) return;
      held.dragged ||= Math.abs(clientX - held.clientX) >= LEAST_DRAG_PIXELS;
      if (!held.dragged) return;
      const timeUnder = (x: number) => timeAt(held.strip, fractionAt(x, currentTarget));
      const [from, to] = [timeUnder(held.clientX), timeUnder(clientX)];
      if (held.onWindow) centreOn(timeAt(held.range, 0.5) + to - from, lengthOf(held.range));
      else showRange(between(from, to));
    },
    onPointerUp({ clientX, currentTarget }: PointerEvent<HTMLElement>) {
      const held = press.current;
      if (!held || held.dragged) return;
      const leastMs = (lengthOf(strip) * 4 * GRIP_PIXELS) / currentTarget.clientWidth;
      const spanMs = clamp(lengthOf(held.range), leastMs, lengthOf(strip) / 4);
      centreOn(timeAt(strip, fractionAt(clientX, currentTarget)), spanMs);
    },
    onLostPointerCapture: () => (press.current = null),
    onPointerEnter: () => void useFeed.getState().recall(),
    onPointerLeave: () => setPointedAt(null),
  };
  return { handlers, pointedAt };
}

function followKeys(event: KeyboardEvent): void {
  const share = SHARES_BY_KEY[event.key];
  if (!share && event.key !== 'Home') return;
  event.preventDefault();
  if (share) pan(share);
  else goToStart();
}

function Pointed({ strip, fraction }: { strip: TimeRange; fraction: number }) {
  const { overview, clock } = useSceneStore().getState();
  const time = timeAt(strip, fraction);
  const row = overview.rowAt(time);
  const waiting = row?.job && `job waiting ${format(waitingPercent(overview, row), 'percent')}`;
  return (
    <span
      className={styles.pointed}
      style={{ left: `${fraction * 100}%`, translate: `${-fraction * 100}%` }}
    >
      {[clock.moment(time), row ? waiting : 'not recorded'].filter(Boolean).join(' · ')}
    </span>
  );
}

const never = () => false;

/** The whole recording, with the time that the charts show as a window on it. */
export function Strip() {
  const strip = useScene(useShallow(stripRangeOf));
  const overview = useScene((scene) => scene.overview);
  const clock = useScene((scene) => scene.clock);
  const live = useScene((scene) => scene.live);
  const { left, width } = useScene(useShallow(({ range, live }) => placeOf(range, strip, live)));
  const shown = useScene(({ range, live }) => (live ? 'The present' : clock.range(range)));
  const paint = useCallback<Paint>(
    (context, size) => paintStrip(context, size, overview, strip),
    [overview, strip],
  );
  const { ref, size } = useCanvas(paint, undefined, never);
  const recalled = useFeed((feed) => feed.recalled);
  const ticks = useMemo(() => {
    const rems = size ? size.width / size.rem : 0;
    const most = Math.max(2, rems / 7);
    const young = live && lengthOf(strip) < LEAST_DATED_MS;
    const times = young ? ageTicks(lengthOf(strip), most) : clock.ticks(strip, most);
    if (recalled || !live) return times;
    return [INVITATION, ...times.filter(({ at }) => at * rems > INVITATION_REMS)];
  }, [clock, strip, size, live, recalled]);
  const { handlers, pointedAt } = usePointer(strip);
  return (
    <div
      ref={useWheel(false)}
      className={styles.strip}
      role="slider"
      tabIndex={0}
      aria-label="Time on show"
      aria-description="Grey is work, and amber the share of the job’s time spent waiting"
      aria-valuenow={Math.round((left + width) * 100)}
      aria-valuetext={shown}
      {...handlers}
      onKeyDown={followKeys}
    >
      <div className={styles.picture}>
        <canvas ref={ref} aria-hidden />
        <TickMarks ticks={ticks} labels="inside" />
        <MarkLines range={strip} />
      </div>
      <div
        className={styles.window}
        hidden={width === 1}
        style={{ left: `${(left + width / 2) * 100}%`, width: `${width * 100}%` }}
      />
      {pointedAt !== null && <Pointed strip={strip} fraction={pointedAt} />}
    </div>
  );
}
