import { counted } from '../../diagnosis/wording';
import { quote } from '../text/lines';
import { fieldOf, isFlag, measures, SKIP, type Meaning } from './fields';
import type { Layout } from './layout';
import { meaningOfHint } from './names';
import { askForColumns, type Sample } from './question';

const SHORT_NAMES = 'time, gpu, util, mem-used, mem-total, power, temp or skip';

export function fromHints(columns: string, sample: Sample, guess: Meaning[]): Layout {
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
