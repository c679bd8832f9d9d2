import { create } from 'zustand';
import type { Update } from '../../shared/api';
import { DEFAULT_SETTINGS, type Settings } from '../../shared/settings';
import { dismissNotice, notify, type Notice } from '../notices/notify';

interface SettingsState {
  settings: Settings;
  historyFault: string | null;
  dialogOpen: boolean;
}

export const useSettings = create<SettingsState>(() => ({
  settings: DEFAULT_SETTINGS,
  historyFault: null,
  dialogOpen: false,
}));

export function openSettings(): void {
  useSettings.setState({ dialogOpen: true });
}

let faultNotice: Notice | null = null;

function showHistoryFault(historyFault: string | null): void {
  if (historyFault === useSettings.getState().historyFault) return;
  useSettings.setState({ historyFault });
  if (faultNotice) dismissNotice(faultNotice);
  faultNotice = historyFault
    ? { state: 'failed', title: historyFault, detail: 'Sampling goes on.' }
    : null;
  if (faultNotice) notify(faultNotice);
}

export function acceptSettings(update: Update): void {
  const { settings, historyFault } = update;
  if (settings) useSettings.setState({ settings });
  if (historyFault !== undefined) showHistoryFault(historyFault);
  if (update.openSettings) openSettings();
}
