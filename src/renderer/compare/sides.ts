import { create } from 'zustand';
import type { Comparison } from '../../shared/comparison';
import type { Listed } from '../../shared/library';
import { dismissResults } from '../notices/notify';
import { commandOf, startOf } from '../recordings/describe';

export const SIDE_LABELS = { before: 'Before', after: 'After' };
export type SideId = keyof typeof SIDE_LABELS;
export const SIDE_IDS = Object.keys(SIDE_LABELS) as SideId[];
export type Chosen = Record<SideId, Listed[]>;

interface Sides {
  /** Being compared. Null shows the list. */
  sides: Chosen | null;
  /** Their result, while it is on screen. */
  comparison: Comparison | null;
  /** Being arranged in the dialog. */
  draft: Chosen | null;
}

export const useSides = create<Sides>(() => ({ sides: null, comparison: null, draft: null }));

export function oldestFirst(recordings: Listed[]): Listed[] {
  return recordings.toSorted((a, b) => (startOf(a) ?? 0) - (startOf(b) ?? 0));
}

/**
 * Two commands are two sides. Otherwise, since a change takes time to make, its likeliest place is
 * the longest wait between two starts.
 */
export function likelySides(recordings: Listed[]): Chosen {
  const sorted = oldestFirst(recordings);
  const commands = [...new Set(sorted.map(commandOf))];
  const running = (index: number) =>
    sorted.filter((listed) => commandOf(listed) === commands[index]);
  if (commands.length === 2) return { before: running(0), after: running(1) };
  const starts = sorted.map((listed) => startOf(listed) ?? 0);
  const waits = starts.slice(1).map((start, index) => start - (starts[index] ?? 0));
  const split = waits.indexOf(Math.max(...waits)) + 1;
  return { before: sorted.slice(0, split), after: sorted.slice(split) };
}

export function compareSides(sides: Chosen | null): void {
  dismissResults();
  useSides.setState({ sides, draft: null });
}

export function arrangeSides(draft: Chosen | null): void {
  useSides.setState({ draft });
}

export function beginComparison(recordings: Listed[]): void {
  const begin = recordings.length === 2 ? compareSides : arrangeSides;
  begin(likelySides(recordings));
}
