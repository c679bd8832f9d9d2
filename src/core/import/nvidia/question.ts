import { ImportError } from '../imported';
import { quote } from '../text/lines';
import { FIELDS, fieldOf, type FieldId, type Meaning } from './fields';
import { nameOf } from './names';

const ROWS_SHOWN = 6;

const CHOICES = [
  ...(Object.keys(FIELDS) as FieldId[]).map((field) => ({
    name: nameOf({ field }),
    label: fieldOf(field).label,
  })),
  { name: 'time:dmy', label: 'Time, day before month' },
  { name: 'time:mdy', label: 'Time, month before day' },
];

/** The first rows of a log that hold figures. */
export interface Sample {
  /** The number of the first one's line. */
  line: number;
  rows: string[][];
}

export const columnsFlag = (meanings: Meaning[]): string =>
  `--columns ${meanings.map(nameOf).join(',')}`;

/** Stops to ask what the columns are, with the likeliest answer. */
export function askForColumns(
  problem: string,
  { line, rows }: Sample,
  guess: Meaning[],
): ImportError {
  const shown = rows.slice(0, ROWS_SHOWN).map((row) => row.map((cell) => cell.trim()));
  return new ImportError(
    `${problem}. Line ${line} is ${quote(shown[0]?.join(', ') ?? '')}. Name each column, or skip it; the likeliest is ${columnsFlag(guess)}`,
    { rows: shown, guess: guess.map(nameOf), choices: CHOICES },
  );
}
