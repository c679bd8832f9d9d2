import { screen, type BrowserWindow, type Rectangle } from 'electron';
import type { JsonFile } from '../node/settings/json-file';
import { placeOnScreen } from './window-place';

/** A drag sends many events. */
const SETTLE_MS = 500;

export interface WindowState {
  bounds: Rectangle | null;
  maximised: boolean;
}

export function readWindowState(file: JsonFile): WindowState {
  const { bounds, maximised } = file.read();
  const screens = [screen.getPrimaryDisplay(), ...screen.getAllDisplays()];
  const areas = screens.map(({ workArea }) => workArea);
  return { bounds: placeOnScreen(bounds, areas), maximised: maximised === true };
}

export function rememberWindowState(window: BrowserWindow, file: JsonFile): void {
  let timer: NodeJS.Timeout | undefined;
  function save(): void {
    clearTimeout(timer);
    if (window.isMinimized() || window.isFullScreen()) return;
    const maximised = window.isMaximized();
    // The next window then opens where the last one did, which is not worth a warning.
    file.update({ maximised, bounds: window.getNormalBounds() }).catch(() => {});
  }
  function saveSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(save, SETTLE_MS);
  }
  window.on('resize', saveSoon).on('move', saveSoon);
  window.on('maximize', saveSoon).on('unmaximize', saveSoon);
  window.on('close', save).on('closed', () => clearTimeout(timer));
}
