import type { Contents } from '../../shared/contents';
import type { TimeRange } from '../../shared/frame';

/** A verdict is about one run. Of a range that holds all of a file's runs, that is the last. */
export function judgedRange({ span, runs }: Contents, range: TimeRange): TimeRange {
  const holdsAll = span && runs.length > 1 && range.from <= span.from && range.to >= span.to;
  return (holdsAll && runs.findLast((run) => run.span)?.span) || range;
}
