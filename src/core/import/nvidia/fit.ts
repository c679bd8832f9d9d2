import { quote } from '../text/lines';
import { stampKindOf, StampReader } from '../time/stamps';
import { isFigure, SKIP, type Meaning } from './fields';
import type { Layout } from './layout';
import { nameOf } from './names';
import { askForColumns } from './question';
import { rowReader, type RowReader } from './row-reader';

function fits(meaning: Meaning, cell: string, layout: Layout): boolean {
  if (meaning.field === 'time') return stampKindOf(cell) !== null;
  const alone = { ...layout, meanings: [meaning], sample: { line: 0, rows: [[cell]] } };
  return !isFigure(meaning.field) || rowReader(alone, new StampReader()).read([cell]) !== null;
}

/** Stops to ask unless most rows can be read as their columns are understood. */
export function checkFit(layout: Layout, reader: RowReader): void {
  const { meanings, sample } = layout;
  const unread = sample.rows.filter((row) => !reader.read(row));
  if (unread.length <= sample.rows.length / 2) return;
  const [row = []] = unread;
  const place = meanings.findIndex((meaning, at) => !fits(meaning, row[at] ?? '', layout));
  const misfit = meanings[place];
  throw askForColumns(
    misfit
      ? `has ${quote(row[place] ?? '')} in column ${place + 1}, which is no ${nameOf(misfit)}`
      : 'has rows that do not fit its columns',
    sample,
    meanings.map((meaning, at) => (at === place ? SKIP : meaning)),
  );
}
