import { isBlank } from '../text/csv';
import { bare, figureIn, isMissing } from '../text/numbers';
import { measures, SKIP, UNITS, type Meaning } from './fields';
import { fromHeading } from './from-heading';
import { fromHints } from './from-hints';
import { inferColumns } from './from-values';
import { meaningOfName } from './names';
import { askForColumns, columnsFlag, type Sample } from './question';

/** Rows that are looked at to tell what the columns hold. */
const SAMPLE_CELLS = 40_000;

export interface Layout {
  meanings: Meaning[];
  sample: Sample;
  /** The user named the columns. */
  given: boolean;
  notes: string[];
}

const hasFigure = (row: string[]): boolean =>
  row.some((cell) => figureIn(cell) !== null || /^(?:0x\w+|(?:Not )?Active)$/.test(bare(cell)));

/** Spreadsheets pad every row to the width of the widest. */
function widthOf(row: string[]): number {
  return row.findLastIndex((cell) => cell.trim() !== '') + 1;
}

export const isHeading = (row: string[]): boolean =>
  !hasFigure(row) &&
  // A sentence may hold any word.
  (widthOf(row) > 1 || /^\s*\S+(?:\s\S+)?(?:\s[[(].*)?\s*$/.test(row[0] ?? '')) &&
  row.some((cell) => cell.length < 80 && measures(meaningOfName(cell) ?? SKIP));

/** The second line of dmon's heading. */
export const isUnits = (row: string[]): boolean =>
  !hasFigure(row) &&
  row.filter((cell) => UNITS.has(cell.trim().toLowerCase())).length * 2 >= widthOf(row) - 3 &&
  row.some((cell) => UNITS.has(cell.trim().toLowerCase()));

function usualWidth(rows: string[][]): number {
  const counts = new Map<number, number>();
  for (const row of rows) counts.set(widthOf(row), (counts.get(widthOf(row)) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

function sampleOf(rows: string[][], firstLine: number, width: number): Sample {
  const fits = (row: string[]): boolean =>
    row.length >= width &&
    widthOf(row) <= width &&
    !isBlank(row) &&
    (hasFigure(row) || row.some((cell) => cell.trim() !== '' && isMissing(cell))) &&
    !isUnits(row);
  const fitting = rows.filter(fits).slice(0, Math.ceil(SAMPLE_CELLS / width));
  return {
    line: firstLine + rows.findIndex(fits),
    rows: fitting.map((row) => row.slice(0, width)),
  };
}

/** Tells what each column holds, from a log's first rows. Null where none of them has figures. */
export function layoutOf(rows: string[][], firstLine: number, columns?: string): Layout | null {
  const lines = rows.filter(hasFigure);
  const usual = usualWidth(lines);
  // A title may look like a heading, but not one of the rows' width.
  const headingAt = rows.findIndex(
    (row, at) =>
      isHeading(row) &&
      widthOf(row) >= widthOf(rows.slice(at, at + 50).find(hasFigure) ?? []) &&
      (widthOf(row) > 1 || usual <= 1),
  );
  const heading = rows[headingAt]?.slice(0, widthOf(rows[headingAt]));
  const sample = sampleOf(
    rows.slice(headingAt + 1),
    firstLine + headingAt + 1,
    heading?.length ?? usual,
  );
  if (sample.rows.length === 0) return null;

  const inferred = () => inferColumns(sample.rows);
  if (columns !== undefined)
    return fromHints(
      columns,
      sample,
      heading?.map((cell) => meaningOfName(cell) ?? SKIP) ?? inferred().meanings,
    );
  if (heading) {
    const below = rows[headingAt + 1] ?? [];
    const layout = fromHeading(heading, isUnits(below) ? below : [], sample);
    if (layout.meanings.some(measures)) return layout;
  }
  const { meanings, doubt } = inferred();
  // Any text has a number here and there.
  const written = rows.slice(0, SAMPLE_CELLS / meanings.length).filter((row) => !isBlank(row));
  if (!meanings.some(measures) || sample.rows.length < written.length / 4) return null;
  const isHeaded = rows
    .slice(0, sample.line - firstLine)
    .some((row) => widthOf(row) >= meanings.length);
  if (doubt)
    throw askForColumns(
      isHeaded ? 'has no heading that names a figure of a GPU' : doubt,
      sample,
      meanings,
    );
  const note = `Its columns are not named, and were told by their values. If this is wrong, correct it: ${columnsFlag(meanings)}`;
  return { meanings, sample, given: false, notes: [note] };
}
