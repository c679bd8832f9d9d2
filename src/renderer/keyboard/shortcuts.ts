import { flushSync } from 'react-dom';
import { useCrosshair } from '../state/crosshair';
import { beginMark } from '../state/marks';
import { useNavigation, type ViewId } from '../state/navigation';
import { showLive } from '../state/source';
import {
  dismiss,
  pan,
  PAN_SHARE,
  showWhole,
  togglePause,
  zoom,
  ZOOM_FACTOR,
  zoomToSelection,
} from '../state/steering';
import { SCENE_VIEWS, type Views } from '../views';

type Action = (() => void) | undefined;

const zoomBy = (factor: number) => () => zoom(factor, useCrosshair.getState().fraction);

/** By position on the keyboard, so that the cluster works on any layout. */
const CLUSTER: Record<string, Action> = {
  KeyW: zoomBy(1 / ZOOM_FACTOR),
  KeyS: zoomBy(ZOOM_FACTOR),
  KeyA: () => pan(-PAN_SHARE),
  KeyD: () => pan(PAN_SHARE),
};

const TIME_KEYS: Record<string, Action> = {
  z: zoomToSelection,
  f: showWhole,
  m: beginMark,
  escape: dismiss,
};

function timeAction({ code, key }: KeyboardEvent): Action {
  return CLUSTER[code] ?? TIME_KEYS[key.toLowerCase()];
}

function belongsToControl({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest('input, textarea, dialog')) return true;
  if (CSS.supports('selector(:open)') && target.closest('select:open')) return true;
  return target.matches('select, button:not([role])') && key === ' ';
}

function listen(actionOf: (event: KeyboardEvent) => Action): void {
  window.addEventListener('keydown', (event) => {
    const { ctrlKey, metaKey, altKey, defaultPrevented } = event;
    if (ctrlKey || metaKey || altKey || defaultPrevented || belongsToControl(event)) return;
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Only the keys that move through time, for a page without views. */
export function listenForTimeKeys(): void {
  listen(timeAction);
}

export function listenForShortcuts(views: Views): void {
  const ids = Object.keys(views) as ViewId[];
  function focusFilter() {
    const { view } = useNavigation.getState();
    const filtered = views[view]?.filterId ? view : 'processes';
    flushSync(() => useNavigation.setState({ view: filtered }));
    document.getElementById(views[filtered]?.filterId ?? '')?.focus();
  }
  const everywhere: Record<string, Action> = {
    ...Object.fromEntries(ids.map((view, at) => [at + 1, () => useNavigation.setState({ view })])),
    '?': () => useNavigation.setState({ shortcutsOpen: true }),
    '/': focusFilter,
  };
  const ofScene: Record<string, Action> = { ' ': togglePause, End: showLive };
  listen((event) => {
    const onScene = useNavigation.getState().view in SCENE_VIEWS;
    return (
      everywhere[event.key] ?? (onScene ? (ofScene[event.key] ?? timeAction(event)) : undefined)
    );
  });
}
