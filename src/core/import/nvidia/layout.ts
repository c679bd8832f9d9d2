import { counted } from '../../diagnosis/wording';
import { isBlank } from '../text/csv';
import { quote } from '../text/lines';
import { bare, figureIn, isMissing } from '../text/numbers';
import { stampKindOf } from '../time/stamps';
import { ImportError } from '../imported';
import { fieldOf, isBytes, isFigure, isFlag, SKIP, UNITS, type Meaning } from './fields';
import { inferColumns, profileOf, type Profile } from './infer';
import { meaningOfHint, meaningOfName } from './names';
import { askForColumns, columnsFlag, type Sample } from './question';

/** Rows that are looked at to tell what the columns hold. */
const SAMPLE_CELLS = 40_000;
const SHORT_NAMES = 'time, gpu, util, mem-used, mem-total, power, temp or skip';
const LEAST_BYTES = 1e6;
const MOST_GIBIBYTES = 300;

export interface Layout {
  meanings: Meaning[];
  sample: Sample;
  /** The user named the columns. */
  given: boolean;
  notes: string[];
}

const hasFigure = (row: string[]): boolean =>
  row.some((cell) => figureIn(cell) !== null || /^(?:0x\w+|(?:Not )?Active)$/.test(bare(cell)));

const measures = ({ field }: Meaning): boolean => isFigure(field) || field === 'reasons';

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

/** Sets a heading's word against the column's values. */
function checked(meaning: Meaning, profile: Profile, say: (note: string) => void): Meaning {
  const { field, rank } = meaning;
  if (field === 'index' && profile.first && profile.known.length === 0)
    return { field: /^(?:GPU-|cuda|gpu\s?\d)/i.test(profile.first) ? 'uuid' : 'name' };
  if (field === 'index' && profile.unit === '%') return { field: 'busy' };
  if (field === 'time' && profile.first && !stampKindOf(profile.first) && rank === undefined)
    return SKIP;
  if (!isFigure(field) || rank !== undefined) return meaning;
  const unit = profile.unit || meaning.unit;
  if (unit) return unit in (fieldOf(field).units ?? {}) ? meaning : SKIP;
  if (!isBytes(field) || profile.known.length === 0) return meaning;
  const isWhole = profile.known.every(Number.isInteger);
  const assumed =
    profile.most >= LEAST_BYTES
      ? 'bytes'
      : profile.most > MOST_GIBIBYTES || (isWhole && profile.most > 100)
        ? 'MiB'
        : null;
  say(
    assumed
      ? `has no unit, and is taken for ${assumed}`
      : 'could be in GiB or percent, and is left out',
  );
  return assumed ? { field, unit: assumed.toLowerCase() } : SKIP;
}

function fromHeading(heading: string[], units: string[], sample: Sample): Layout {
  if (heading.some((cell) => /^\s*pid\s*$/i.test(cell)))
    throw new ImportError(
      'lists processes, and not GPUs. Log those with nvidia-smi --query-gpu=timestamp,index,utilization.gpu,memory.used --format=csv -l 1',
    );
  const notes: string[] = [];
  const unnamed: string[] = [];
  const named = heading.map((cell, column): Meaning => {
    const meaning = meaningOfName(cell);
    if (!meaning && cell.trim()) unnamed.push(quote(cell));
    if (!meaning || meaning.field === 'skip') return SKIP;
    const unit = meaning.unit ?? units[column]?.trim().toLowerCase();
    return checked({ ...meaning, unit }, profileOf(sample.rows, column), (note) =>
      notes.push(`Column ${quote(cell)} ${note}.`),
    );
  });
  const isDated = (meaning: Meaning): boolean =>
    stampKindOf(sample.rows[0]?.[named.indexOf(meaning)] ?? '') !== 'elapsed';
  const rankOf = (meaning: Meaning): number =>
    (meaning.rank ?? 50) + (meaning.field === 'time' && !isDated(meaning) ? 100 : 0);
  const bestOf = ({ field }: Meaning): Meaning[] =>
    named.filter((other) => other.field === field).sort((a, b) => rankOf(a) - rankOf(b));
  const meanings = named.map((each) =>
    isFlag(each.field) || bestOf(each)[0] === each ? each : SKIP,
  );
  const [best, next] = bestOf({ field: 'busy' });
  if (best && next && rankOf(best) === rankOf(next))
    throw askForColumns(
      'has several columns that could be the GPU’s utilisation',
      sample,
      meanings,
    );
  if (unnamed.length > 0)
    notes.push(`Left out, as their meaning is not known: ${unnamed.slice(0, 6).join(', ')}.`);
  return { meanings, sample, given: false, notes };
}

function fromHints(columns: string, sample: Sample, guess: Meaning[]): Layout {
  const names = columns.split(',');
  const meanings = names.map((name) => {
    const meaning = meaningOfHint(name);
    if (meaning) return meaning;
    throw askForColumns(
      `cannot have a column ${quote(name)}: give a field of nvidia-smi, or ${SHORT_NAMES}`,
      sample,
      guess,
    );
  });
  const twice = meanings.find(
    ({ field, rank }, at) =>
      field !== 'skip' &&
      meanings.findIndex((other) => other.field === field && other.rank === rank) < at,
  );
  const problem =
    names.length !== guess.length
      ? `has ${counted(guess.length, 'column')}, and ${names.length} ${names.length === 1 ? 'was' : 'were'} named`
      : twice
        ? `cannot have two columns of ${fieldOf(twice.field).names[0]}`
        : !meanings.some(measures) && 'needs at least one column of figures';
  if (problem) throw askForColumns(problem, sample, guess);
  const isBest = ({ field, rank = 0 }: Meaning): boolean =>
    isFlag(field) || !meanings.some((other) => other.field === field && (other.rank ?? 0) < rank);
  return {
    meanings: meanings.map((each) => (isBest(each) ? each : SKIP)),
    sample,
    given: true,
    notes: [],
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
  if (!meanings.some(measures)) return null;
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
