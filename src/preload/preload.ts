import { contextBridge, ipcRenderer } from 'electron';
import type { StallwatchApi, Update } from '../shared/api';
import { REQUEST_CHANNEL, UPDATE_CHANNEL, type BridgeRequests } from './channels';

function request(name: keyof BridgeRequests) {
  return (payload?: unknown) => ipcRenderer.invoke(REQUEST_CHANNEL, name, payload);
}

const api: StallwatchApi = {
  setInterval: request('setInterval'),
  chooseJob: request('chooseJob'),
  watchProcesses: request('watchProcesses'),
  endProcess: request('endProcess'),
  setTheme: request('setTheme'),
  exportSnapshot: request('exportSnapshot'),
  revealSnapshot: () => request('revealSnapshot')(),
  copyText: request('copyText'),
  subscribe(listener) {
    let hasHistory = false;
    const forward = (_event: unknown, update: Update) => {
      // Updates already on their way to an earlier listener mean nothing to this one.
      hasHistory ||= update.history !== undefined;
      if (hasHistory) listener(update);
    };
    ipcRenderer.on(UPDATE_CHANNEL, forward);
    void request('subscribe')();
    return () => void ipcRenderer.off(UPDATE_CHANNEL, forward);
  },
};

contextBridge.exposeInMainWorld('stallwatch', api);
