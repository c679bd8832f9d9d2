import type { Report } from '../../shared/report';
import type { Scrubber } from './scrub';

type Labels = Pick<Report, 'source' | 'marks'>;

/** What people typed into a recording, and what a log said of itself. */
export const textsOf = ({ source, marks = [] }: Labels): string[] => [
  ...marks.map(({ text }) => text),
  ...(source ? [source.title ?? '', ...source.notes] : []),
];

export function privateLabels({ source, marks }: Labels, scrub: Scrubber): Labels {
  return {
    source: source && {
      ...source,
      title: source.title && scrub.text(source.title),
      notes: source.notes.map((note) => scrub.prose(note)),
    },
    marks: marks?.map(({ time, text }) => ({ time, text: scrub.text(text) })),
  };
}
