import { flushSync } from 'react-dom';
import { FILTER_ID } from '../processes/Toolbar';
import { useCrosshair } from '../state/crosshair';
import { dismiss, goLive, pan, togglePause, zoom } from '../state/live-scene';
import { openDiagnosis, useNavigation } from '../state/navigation';

const ZOOM_FACTOR = 2;
const PAN_SHARE = 0.2;

const zoomBy = (factor: number) => () => zoom(factor, useCrosshair.getState().fraction);

/** By position on the keyboard, so that the cluster works on any layout. */
const TIME_KEYS: Partial<Record<string, () => void>> = {
  KeyW: zoomBy(1 / ZOOM_FACTOR),
  KeyS: zoomBy(ZOOM_FACTOR),
  KeyA: () => pan(-PAN_SHARE),
  KeyD: () => pan(PAN_SHARE),
};

const KEYS: Partial<Record<string, () => void>> = {
  ' ': togglePause,
  End: goLive,
  '1': () => useNavigation.setState({ view: 'performance' }),
  '2': () => useNavigation.setState({ view: 'processes' }),
  '3': openDiagnosis,
  Escape: dismiss,
  '?': () => useNavigation.setState({ shortcutsOpen: true }),
  '/': () => {
    flushSync(() => useNavigation.setState({ view: 'processes' }));
    document.getElementById(FILTER_ID)?.focus();
  },
};

function belongsToControl({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest('input, dialog, select:open')) return true;
  return target.matches('select, button:not([role])') && key === ' ';
}

export function listenForShortcuts(): void {
  window.addEventListener('keydown', (event) => {
    const { ctrlKey, metaKey, altKey, defaultPrevented } = event;
    if (ctrlKey || metaKey || altKey || defaultPrevented || belongsToControl(event)) return;
    const onCharts = useNavigation.getState().view !== 'processes';
    const action = KEYS[event.key] ?? (onCharts ? TIME_KEYS[event.code] : undefined);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
