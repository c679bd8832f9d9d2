import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { Desktop } from './desktop';

/** Must run before the app is ready, or Electron builds its default menu first. */
export function clearDefaultMenu(): void {
  Menu.setApplicationMenu(null);
}

export function installMenu(
  desktop: Desktop,
  { mayHide, devTools }: { mayHide: boolean; devTools: boolean },
): void {
  const isMac = process.platform === 'darwin';
  const file: MenuItemConstructorOptions[] = [
    { label: 'Open…', accelerator: 'CmdOrCtrl+O', click: () => void desktop.pickFiles() },
    {
      label: 'Settings…',
      accelerator: 'CmdOrCtrl+,',
      click: () => desktop.show({ openSettings: true }),
    },
    { type: 'separator' },
    { label: 'Close to Tray', enabled: mayHide, click: () => desktop.closeToTray() },
    { role: isMac ? 'close' : 'quit' },
  ];
  const view: MenuItemConstructorOptions[] = [
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { type: 'separator' },
    { role: 'togglefullscreen' },
    { role: 'reload' },
  ];
  if (devTools) view.push({ role: 'toggleDevTools' });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: 'File', submenu: file },
      { role: 'editMenu' },
      { label: 'View', submenu: view },
      { role: 'windowMenu' },
    ]),
  );
}
