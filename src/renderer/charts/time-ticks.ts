import { formatDuration } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';

export interface Tick {
  /** From 0 at the left to 1 at the right. */
  at: number;
  label: string;
}

const STEP_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];

export function formatClock(time: number, precision: 'minute' | 'second' | 'tenth'): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, precision === 'minute' ? 5 : 8);
  return precision === 'tenth' ? `${clock}.${Math.floor(date.getMilliseconds() / 100)}` : clock;
}

export function formatRange({ from, to }: TimeRange): string {
  return `${formatClock(from, 'second')}–${formatClock(to, 'second')}`;
}

/** Ages while live (`end` is null), so the axis stands still; clock times otherwise. */
export function timeTicks(spanMs: number, end: number | null, maxSteps: number): Tick[] {
  const stepMs = 1000 * (STEP_SECONDS.find((step) => spanMs / step / 1000 <= maxSteps) ?? 43_200);
  const localEnd = end === null ? 0 : end - new Date(end).getTimezoneOffset() * 60_000;
  const ticks: Tick[] = [];
  for (let age = localEnd % stepMs; age <= spanMs; age += stepMs) {
    const ageLabel = age === 0 ? 'now' : `−${formatDuration(age)}`;
    const label =
      end === null ? ageLabel : formatClock(end - age, stepMs < 60_000 ? 'second' : 'minute');
    ticks.unshift({ at: 1 - age / spanMs, label });
  }
  return ticks;
}
