import type { Listed } from '../../shared/library';
import { commandOf, contentsOf, nameOf } from './describe';

export type Line = { heading: string; count: number } | { listed: Listed };

const HEADINGS: Record<Listed['place'], string> = {
  outside: 'Opened from elsewhere',
  saved: 'Saved',
  sample: 'Sample',
};

function matches(listed: Listed, words: string[]): boolean {
  const parts = [nameOf(listed), commandOf(listed), listed.fileName, contentsOf(listed)?.hostname];
  const text = parts.join(' ').toLowerCase();
  return words.every((word) => text.includes(word));
}

/** The recordings that hold every word of the filter, under a heading for each place. */
export function linesOf(recordings: Listed[], filter: string): Line[] {
  const words = filter.toLowerCase().match(/\S+/g);
  const matching = words ? recordings.filter((listed) => matches(listed, words)) : recordings;
  return Object.entries(HEADINGS).flatMap(([place, heading]) => {
    const group = matching.filter((listed) => listed.place === place);
    const lines = group.map((listed) => ({ listed }));
    return group.length > 0 ? [{ heading, count: group.length }, ...lines] : [];
  });
}

export function recordingsIn(lines: Line[]): Listed[] {
  return lines.flatMap((line) => ('listed' in line ? line.listed : []));
}
