import { create } from 'zustand';
import type { Update } from '../../shared/api';
import { DEFAULT_SETTINGS, type Settings } from '../../shared/settings';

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

export function acceptSettings(update: Update): void {
  const { settings, historyFault } = update;
  if (settings) useSettings.setState({ settings });
  if (historyFault !== undefined) useSettings.setState({ historyFault });
  if (update.openSettings) openSettings();
}
