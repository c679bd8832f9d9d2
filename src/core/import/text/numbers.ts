const PLAIN = /^ ?-?\d+(?:\.(?:\d\d?|\d{4,}))?$/;
const FIGURE = /^([-+−]?(?:\d[\d.,'’\s]*|[.,]\d+)(?:e[-+]?\d+)?)\s*([a-z%°/]*)$/i;
const MISSING =
  /^(?:\[.*\]|<.*>|#?n\/?a|#[a-z\d/]+[!?]|nan|null|none|err!|[-–—]+|not supported|unknown error|)$/i;
/** A thousand and more, or a figure with three decimals. */
const EITHER_WAY = /^-?[1-9]\d{0,2}[.,]\d{3}$/;

export interface Figure {
  /** With any marks of grouping, as it was written. */
  digits: string;
  /** In lower case; empty where there is none. */
  unit: string;
}

/** Spreadsheets mark text with an apostrophe, or as a formula. */
export const bare = (cell: string): string => cell.trim().replace(/^'|^="(.*)"$/, '$1');

export const isMissing = (cell: string): boolean => MISSING.test(bare(cell));

export function figureIn(cell: string): Figure | null {
  const [, digits, unit = ''] = FIGURE.exec(bare(cell)) ?? [];
  return digits === undefined ? null : { digits: digits.trim(), unit: unit.toLowerCase() };
}

export const readsEitherWay = (digits: string): boolean => EITHER_WAY.test(digits);

/** A number as any country writes it, or NaN. `thousands` settles 1.234 and 1,234. */
export function numberOf(digits: string, thousands = false): number {
  if (PLAIN.test(digits)) return Number(digits);
  const text = digits.replace(/['’\s]/g, '').replace('−', '-');
  if (readsEitherWay(text)) return Number(text.replace(/[.,]/, thousands ? '' : '.'));
  const marks = text.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  if (marks.length < 2) return text ? Number(text.replace(',', '.')) : NaN;
  const [whole = '', fraction = ''] = last === marks[0] ? [text] : text.split(last as string);
  const isGrouped = /^-?\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}$/.test(whole);
  return isGrouped ? Number(`${whole.replace(/[.,]/g, '')}.${fraction}`) : NaN;
}

/** The number in a cell, whatever its unit, or NaN. */
export function numberIn(cell: string): number {
  return numberOf(figureIn(cell)?.digits ?? '');
}
