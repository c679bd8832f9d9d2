import type { ImportHints } from '../../../shared/library';
import type { Held } from '../../archive/memory-archive';
import { ImportError, NOT_A_LOG, type LogText } from '../imported';
import { isBlank, type Splitter } from '../text/csv';
import { linesOf } from '../text/lines';
import { figureIn } from '../text/numbers';
import { splitPrefix, usualPrefix } from '../text/prefixes';
import { stampKindOf } from '../time/stamps';
import { restorePercents } from './fractions';
import { finishGpuLog } from './gpu-log';
import { isHeading, isUnits, layoutOf } from './layout';
import { RowLog } from './row-log';

const GPU_COUNT_HINT = /(?:^|,)\s*gpus=([1-9]\d*)\s*$/;

const LINES_TO_FIND_TIMES = 10;
const PREFIX_HEADINGS = { label: 'hostname', time: 'time' };

/** Makes columns of what stands before each line. */
function withPrefixes(split: Splitter, head: string): Splitter {
  const usual = usualPrefix(head);
  if (usual.length === 0) return split;
  // A pipe may pass rows on late, so their own times are better.
  const isTimed = head
    .split('\n', LINES_TO_FIND_TIMES)
    .flatMap((line) => split(splitPrefix(line).rest).flat())
    .some((cell) => (stampKindOf(cell) ?? 'elapsed') !== 'elapsed');
  const parts = usual.filter((part) => part !== 'time' || !isTimed);
  return (text) =>
    text.split('\n').map((line) => {
      const prefixed = splitPrefix(line);
      const [row = []] = split(prefixed.rest);
      if (isBlank(row)) return row;
      const isNamed = isHeading(row) || isUnits(row);
      return [...parts.map((part) => (isNamed ? PREFIX_HEADINGS : prefixed)[part] ?? ''), ...row];
    });
}

export async function readRows(
  format: string,
  splitCells: Splitter,
  { head, pieces }: LogText,
  { columns, intervalMs }: ImportHints,
): Promise<Held> {
  const [hint = '', gpuCount] = GPU_COUNT_HINT.exec(columns ?? '') ?? [];
  const names = hint ? columns?.slice(0, -hint.length) || undefined : columns;
  const split = withPrefixes(splitCells, head);
  const headRows = split(head);
  const layout = layoutOf(headRows, 1, names);
  if (!layout)
    throw new ImportError(
      headRows.every((row) => isBlank(row) || isHeading(row) || isUnits(row))
        ? 'has a heading, but no rows. Check that the logger ran.'
        : NOT_A_LOG,
    );
  const log = new RowLog(layout, headRows, Number(gpuCount) || null);
  let line = 1;
  for await (const { text, cutAt } of linesOf(pieces)) {
    const rows = split(text);
    log.accept(rows, line, cutAt);
    line += rows.length;
  }
  const { gpus, passedOver, notes } = log;
  if (gpus.rows === 0) throw new ImportError('has no whole row. Check that the logger ran.');
  const busy = layout.meanings.findIndex(({ field }) => field === 'busy');
  const hasUnit = layout.sample.rows.some((row) => figureIn(row[busy] ?? '')?.unit);
  if (!hasUnit && !(layout.given && layout.meanings[busy]?.unit))
    notes.push(...restorePercents(gpus));
  return finishGpuLog({ format, gpus, clock: log.clock, intervalMs, passedOver, notes });
}
