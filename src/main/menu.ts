import { Menu, type MenuItemConstructorOptions } from 'electron';

/** Must run before the app is ready, or Electron builds its default menu first. */
export function clearDefaultMenu(): void {
  Menu.setApplicationMenu(null);
}

export function installMenu({ devTools }: { devTools: boolean }): void {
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
      { role: process.platform === 'darwin' ? 'appMenu' : 'fileMenu' },
      { role: 'editMenu' },
      { label: 'View', submenu: view },
      { role: 'windowMenu' },
    ]),
  );
}
