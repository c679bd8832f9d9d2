import { ImportError } from '../imported';
import { quote } from '../text/lines';
import { stampKindOf } from '../time/stamps';
import { fieldOf, isBytes, isFigure, isFlag, SKIP, type Meaning } from './fields';
import { profileOf, type Profile } from './from-values';
import type { Layout } from './layout';
import { meaningOfName } from './names';
import { askForColumns, type Sample } from './question';

const LEAST_BYTES = 1e6;
const MOST_GIBIBYTES = 300;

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

export function fromHeading(heading: string[], units: string[], sample: Sample): Layout {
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
