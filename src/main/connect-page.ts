import { clipboard, ipcMain, nativeTheme, type BrowserWindow } from 'electron';
import { Alerts, type Alert } from '../core/alerts/alerts';
import { endProcess } from '../node/end-process';
import type { Monitor } from '../node/monitor';
import { REQUEST_CHANNEL, UPDATE_CHANNEL } from '../preload/channels';
import type { Update } from '../shared/api';
import { notify } from './notify';
import { PageFeed } from './page-feed';
import { requestGate } from './request-gate';
import { snapshotHandlers } from './snapshots';
import { bringForward, onVisibilityChange } from './window';

/** Answers the page's requests. Returns the way to bring the monitor's updates to the user. */
export function connectPage(window: BrowserWindow, monitor: Monitor, root: string) {
  const page = window.webContents;
  const feed = new PageFeed(monitor, (update) => page.send(UPDATE_CHANNEL, update));
  const alerts = new Alerts(monitor);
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
      async endProcess(target) {
        const outcome = await endProcess(root, target);
        if (outcome.ok) alerts.userEnded(target);
        return outcome;
      },
      copyText: (text) => clipboard.writeText(text),
      setTheme(theme) {
        nativeTheme.themeSource = theme;
      },
      ...snapshotHandlers(page),
    }),
  );

  function openDiagnosis({ range }: Alert): void {
    if (window.isDestroyed()) return;
    bringForward(window);
    feed.openDiagnosis(range);
  }

  return (update: Update): void => {
    feed.publish(update);
    for (const alert of alerts.update(update)) notify(alert, () => openDiagnosis(alert));
  };
}
