import type { BackgroundOptions } from '../background';

/** A first PowerShell query on a busy machine can take most of this. */
const DEADLINE_MS = 20_000;
/** Frames jitter, and work due a moment after one would wait for the next. */
const SLACK_MS = 100;

/** Nearly every systeminformation call starts a process or a PowerShell query, so none is hurried. */
export function everySeconds(seconds: number, doing: string): BackgroundOptions {
  return { doing, everyMs: seconds * 1000 - SLACK_MS, deadlineMs: DEADLINE_MS };
}
