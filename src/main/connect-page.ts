import { ipcMain, nativeTheme, type BrowserWindow } from 'electron';
import { endProcess } from '../node/end-process';
import type { Monitor } from '../node/monitor';
import { REQUEST_CHANNEL, UPDATE_CHANNEL } from '../preload/channels';
import { PageFeed } from './page-feed';
import { requestGate } from './request-gate';
import { snapshotHandlers } from './snapshots';
import { onVisibilityChange } from './window';

/** Answers the page's requests. Returns the feed to publish the monitor's updates on. */
export function connectPage(window: BrowserWindow, monitor: Monitor, root: string): PageFeed {
  const page = window.webContents;
  const feed = new PageFeed(monitor, (update) => page.send(UPDATE_CHANNEL, update));
  page.on('did-navigate', () => feed.forgetPage());
  page.on('render-process-gone', () => feed.forgetPage());
  page.on('destroyed', () => feed.forgetPage());
  onVisibilityChange(window, (visible) => feed.setVisible(visible));

  ipcMain.handle(
    REQUEST_CHANNEL,
    requestGate(page, {
      subscribe: () => feed.subscribe(),
      watchProcesses: (watch) => feed.watchProcesses(watch),
      setInterval: (intervalMs) => monitor.setInterval(intervalMs),
      chooseJob: (choice) => monitor.chooseJob(choice),
      endProcess: (target) => endProcess(root, target),
      setTheme(theme) {
        nativeTheme.themeSource = theme;
      },
      ...snapshotHandlers(page),
    }),
  );
  return feed;
}
