import { BrowserWindow, nativeTheme } from 'electron';
import { join } from 'node:path';
import icon from '../../build/icon.png';
import { PAGE_URL } from './app-url';
import { lockDownContents } from './lockdown';
import { LEAST_SIZE } from './window-place';
import type { WindowState } from './window-state';

/** Keeps a page that crashes as it loads from taking a core away from the job. */
const MIN_MS_BETWEEN_RECOVERIES = 3000;

function backgroundColor(): string {
  return nativeTheme.shouldUseDarkColors ? '#0f1115' : '#f6f7f9';
}

export function openWindow(preload: string, { bounds, maximised }: WindowState): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Stallwatch',
    icon: join(__dirname, icon),
    ...(bounds ?? { width: 1280, height: 820, useContentSize: true }),
    minWidth: LEAST_SIZE.width,
    minHeight: LEAST_SIZE.height,
    autoHideMenuBar: true,
    backgroundColor: backgroundColor(),
    webPreferences: {
      preload,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      webgl: false,
    },
  });
  if (maximised) window.maximize();
  const followTheme = () => window.setBackgroundColor(backgroundColor());
  nativeTheme.on('updated', followTheme);
  window.on('closed', () => nativeTheme.off('updated', followTheme));
  lockDownContents(window.webContents);
  reloadAfterCrashes(window);
  void window.loadURL(PAGE_URL);
  return window;
}

function reloadAfterCrashes(window: BrowserWindow): void {
  let recoveredAt = -Infinity;
  let timer: NodeJS.Timeout | undefined;
  window.webContents.on('render-process-gone', () => {
    const delayMs = Math.max(0, recoveredAt + MIN_MS_BETWEEN_RECOVERIES - performance.now());
    timer = setTimeout(() => {
      recoveredAt = performance.now();
      window.webContents.reload();
    }, delayMs);
  });
  window.on('closed', () => clearTimeout(timer));
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}

export function onVisibilityChange(
  window: BrowserWindow,
  listener: (visible: boolean) => void,
): void {
  window.on('minimize', () => listener(false));
  window.on('hide', () => listener(false));
  window.on('restore', () => listener(true));
  window.on('show', () => listener(true));
  // A window that was maximised comes back with this instead of `restore` on some systems.
  window.on('maximize', () => listener(true));
}
