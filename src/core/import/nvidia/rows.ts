import type { ImportHints } from '../../../shared/library';
import type { Held } from '../../archive/memory-archive';
import { ImportError, NOT_A_LOG, type LogText } from '../imported';
import { isBlank, type Splitter } from '../text/csv';
import { linesOf } from '../text/lines';
import { figureIn } from '../text/numbers';
import { restorePercents } from './fractions';
import { finishGpuLog } from './gpu-log';
import { isHeading, isUnits, layoutOf } from './layout';
import { RowLog } from './row-log';

const GPU_COUNT_HINT = /(?:^|,)\s*gpus=([1-9]\d*)\s*$/;

export async function readRows(
  format: string,
  split: Splitter,
  { head, pieces }: LogText,
  { columns, intervalMs }: ImportHints,
): Promise<Held> {
  const [hint = '', gpuCount] = GPU_COUNT_HINT.exec(columns ?? '') ?? [];
  const names = hint ? columns?.slice(0, -hint.length) || undefined : columns;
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
