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
