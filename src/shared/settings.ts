import { DEFAULT_INTERVAL_MS } from './frame';

export const THEMES = ['system', 'light', 'dark'] as const;

/** What the app remembers for the user. */
export interface Settings {
  theme: (typeof THEMES)[number];
  intervalMs: number;
  /** The most that the rolling history may take on disk. Zero keeps none. */
  historyBytes: number;
  /** Closing the window leaves the app recording in the tray. */
  keepInTray: boolean;
}

const GIB = 2 ** 30;

/** What the window offers. */
export const HISTORY_CAPS = [0, 1 / 8, 1 / 2, 1, 2, 5, 20].map((share) => share * GIB);

export const DEFAULT_SETTINGS: Settings = {
  theme: 'system',
  intervalMs: DEFAULT_INTERVAL_MS,
  historyBytes: GIB,
  // Some desktops show no tray, and an app that nobody can see or quit is a bad surprise.
  keepInTray: false,
};
