export interface Cell {
  text: string;
  style?: (text: string) => string;
}

const GAP = 2;

const columnWidths = (rows: Cell[][]): number[] =>
  (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.text.length ?? 0)));

export const tableWidth = (rows: Cell[][]): number =>
  columnWidths(rows).reduce((total, width) => total + GAP + width, -GAP);

/** Sets our own words and figures in columns, as many as the first row has. */
export function drawTable(rows: Cell[][]): string[] {
  const widths = columnWidths(rows);
  return rows.map((row) =>
    row
      .map(
        ({ text, style = String }, column) =>
          (text && style(text)) + ' '.repeat((widths[column] ?? 0) + GAP - text.length),
      )
      .join('')
      .trimEnd(),
  );
}
