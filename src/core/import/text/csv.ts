import Papa from 'papaparse';
import { LIMITS, tooLarge } from '../limits';

/** A comma comes last, since beside any of the others it is a decimal mark. */
const DELIMITERS = ['\t', ';', '|'];
const SAMPLE_LINES = 200;

/** One row of cells for each line of a text. */
export type Splitter = (text: string) => string[][];

export function delimiterOf(head: string): string {
  const lines = head.split('\n', SAMPLE_LINES).filter((line) => line.trim());
  const isUsual = (delimiter: string): boolean =>
    lines.filter((line) => line.includes(delimiter)).length > lines.length / 2;
  return DELIMITERS.find(isUsual) ?? ',';
}

export function csvSplitter(delimiter: string): Splitter {
  const parse = (text: string) => Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  return (text) => {
    const { data, errors } = parse(text);
    // A stray quotation mark must cost its own line only.
    const rows = errors.length ? text.split('\n').map((line) => parse(line).data[0] ?? []) : data;
    if (rows.some((row) => row.length > LIMITS.columns))
      throw tooLarge(`${LIMITS.columns} columns`);
    return text === '' ? [[]] : rows;
  };
}

export const isBlank = (row: string[]): boolean => row.every((cell) => cell.trim() === '');
