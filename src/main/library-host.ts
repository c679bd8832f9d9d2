import { app, BrowserWindow, clipboard, dialog, shell } from 'electron';
import type { LibraryHost } from '../node/library/library';

const OPEN_DIALOG: Electron.OpenDialogOptions = {
  title: 'Open recordings or logs',
  properties: ['openFile', 'multiSelections'],
  filters: [
    { name: 'Recordings and logs', extensions: ['stall', 'csv', 'tsv', 'log', 'txt', 'out', 'gz'] },
    { name: 'All files', extensions: ['*'] },
  ],
};

export async function pickFiles(): Promise<string[]> {
  const [window] = BrowserWindow.getAllWindows();
  return window ? (await dialog.showOpenDialog(window, OPEN_DIALOG)).filePaths : [];
}

export function desktopHost(onExported: (path: string) => void): LibraryHost {
  return {
    pickFiles,
    downloadsFolder: () => app.getPath('downloads'),
    trash: (path) => shell.trashItem(path),
    reveal: (path) => shell.showItemInFolder(path),
    copyText: (text) => clipboard.writeText(text),
    onExported,
  };
}
