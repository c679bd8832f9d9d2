import { mean } from 'simple-statistics';
import { bare, figureIn, isMissing, numberIn } from '../text/numbers';
import { stampKindOf } from '../time/stamps';
import { SKIP, type FieldId, type Meaning } from './fields';
import { meaningOfName } from './names';

const BY_TEXT: [FieldId, RegExp][] = [
  ['uuid', /^(?:GPU|MIG)-[\da-f-]+$|^[\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.\d$/i],
  ['reasons', /^0x[\da-f]{16}$/i],
  ['driver', /^\d{3}\.\d{2,3}\.\d{2}$/],
  ['name', /\b(?:NVIDIA|GeForce|Tesla|Quadro|TITAN|GRID|[RG]TX|[AHBLV]\d{2,3})\b/i],
  ['date', /^(?:20\d{6}|\d{1,4}([-/.])\d\d?\1\d{1,4})$/],
];
const DMON_COLUMNS = [
  'gpu pwr temp sm mem enc dec mclk pclk',
  'gpu pwr gtemp mtemp sm mem enc dec mclk pclk',
  'gpu pwr gtemp mtemp sm mem enc dec jpg ofa mclk pclk',
].map((heading) => heading.split(' '));
const BUSY_THROUGHOUT = 90;
const PLAUSIBLE_CELSIUS = { least: 10, most: 110 };
/** Reserved memory and rounding move the sum of used and free by less than this share. */
const SUM_SLACK = 0.02;

/** What is seen of one column. */
export interface Profile {
  /** Its first cell that is not missing. */
  first: string;
  /** As its cells carry it. */
  unit: string;
  /** One for each row; NaN where there is none. */
  numbers: number[];
  known: number[];
  least: number;
  most: number;
}

export function profileOf(rows: string[][], column: number): Profile {
  const cells = rows.map((row) => row[column] ?? '');
  const first = bare(cells.find((cell) => !isMissing(cell)) ?? '');
  const numbers = cells.map(numberIn);
  const known = numbers.filter((value) => !Number.isNaN(value));
  const unit = figureIn(first)?.unit ?? '';
  return { first, unit, numbers, known, least: Math.min(...known), most: Math.max(...known) };
}

const isConstant = ({ least, most }: Profile): boolean => least === most;

/** A temperature, or a PCIe link's generation or width, seldom moves from one row to the next. */
function isSluggish({ known, least, most }: Profile): boolean {
  const moves = known.filter((value, at) => Math.abs(value - (known[at - 1] ?? value)) > 2);
  return least > 0 && most < BUSY_THROUGHOUT && moves.length < known.length / 10;
}

/** What dmon prints unless told otherwise, by its number of columns. It ends with two clocks. */
function asDmon(profiles: Profile[]): Meaning[] | undefined {
  const names = DMON_COLUMNS.find(({ length }) => length === profiles.length);
  const [first] = profiles;
  const endsInClocks = profiles.slice(-2).every(({ least }) => least > 100);
  if (!first || !isIndex(first) || !endsInClocks) return undefined;
  return names?.map((name) => meaningOfName(name) ?? SKIP);
}

/** Counts through the GPUs, again and again. */
function isIndex({ known, most }: Profile): boolean {
  const period = new Set(known).size;
  const repeats = known.filter((value, at) => value === (known[at + period] ?? value)).length;
  const rises = known.slice(1, period).every((value, at) => value === (known[at] as number) + 1);
  return most < 16 && known.every(Number.isInteger) && rises && repeats >= known.length * 0.9;
}

/** A size stays as it is, though each GPU may have its own, and nothing exceeds it. */
function isLimitOf(limit: Profile, others: Profile[], gpus: number): boolean {
  return (
    new Set(limit.known).size <= gpus &&
    others.every(
      ({ numbers }) => !numbers.some((value, at) => value > (limit.numbers[at] ?? NaN) * 1.3),
    ) &&
    others.every(({ known }) => mean(known) < mean(limit.known))
  );
}

/** Of used and free memory, the first is higher while the GPU works. */
function usedOf(pair: Profile[], busy: Profile | undefined): Profile | undefined {
  const [one, other] = pair as [Profile, Profile];
  const sums = one.numbers.map((value, at) => value + (other.numbers[at] ?? NaN)).filter(Boolean);
  const isPair = Math.max(...sums) - Math.min(...sums) < Math.max(...sums) * SUM_SLACK;
  const meanWhere = (working: boolean): number => {
    const values = one.numbers.filter((value, at) => value >= 0 && !!busy?.numbers[at] === working);
    return values.length > 0 ? mean(values) : NaN;
  };
  const rise = meanWhere(true) - meanWhere(false);
  return isPair && Math.abs(rise) > 1 ? (rise > 0 ? one : other) : undefined;
}

export interface Inference {
  meanings: Meaning[];
  /** Why the guess is not sure enough to go on with. */
  doubt: string | null;
}

/** What the columns of a log without a heading hold, by their values. */
export function inferColumns(rows: string[][]): Inference {
  const profiles = (rows[0] ?? []).map((_, column) => profileOf(rows, column));
  const fields = new Map<Profile, FieldId>();
  const holder = (field: FieldId) => profiles.find((profile) => fields.get(profile) === field);
  const assign = (field: FieldId, profile: Profile | undefined): void => {
    if (profile && !holder(field)) fields.set(profile, field);
  };
  const left = (holds: (profile: Profile) => boolean): Profile[] =>
    profiles.filter((each) => !fields.has(each) && each.known.length > 0 && holds(each));
  let doubt: string | null = null;

  for (const profile of profiles) {
    const [field] = BY_TEXT.find(([, pattern]) => pattern.test(profile.first)) ?? [];
    if (field) assign(field, profile);
    else if ((stampKindOf(profile.first) ?? 'elapsed') !== 'elapsed') assign('time', profile);
  }
  const hasUnits = left(({ unit }) => unit !== '').length > 0;
  if (!hasUnits) doubt = 'has neither a heading nor units, so its columns cannot be told apart';
  const dmon = hasUnits ? undefined : asDmon(profiles);
  if (dmon) return { meanings: dmon, doubt };
  const withUnit = (unit: RegExp, orElse: (profile: Profile) => boolean): Profile[] =>
    left((profile) => (hasUnits ? unit.test(profile.unit) : orElse(profile)));

  const [index] = left(
    (profile) =>
      profile.unit === '' && isIndex(profile) && (profile.least === 0 || !isConstant(profile)),
  );
  if (hasUnits || left(() => true).length > 1) assign('index', index);
  const gpus = index ? new Set(index.known).size : 4;

  const isWhole = ({ known }: Profile): boolean => known.every(Number.isInteger);
  // nvidia-smi lists the GPU's utilisation before its memory's, and so does nearly every query.
  const shares = withUnit(/^%$/, (profile) => profile.most <= 100 && isWhole(profile));
  const fractions = left(({ unit, most }) => unit === '' && most > 0 && most <= 1);
  const lively = hasUnits ? [] : shares.filter((share) => !isSluggish(share));
  const [listed, next] = [lively, shares].find(({ length }) => length > 0) ?? fractions;
  // Its memory is seldom much busier than the GPU itself.
  const isSwapped =
    hasUnits && listed && next && mean(next.known) > mean(listed.known) * 1.5 + next.most / 10;
  assign('busy', isSwapped ? next : listed);
  if (shares.length > 2 || isSwapped)
    doubt ??= 'has no heading, and any of its percentages could be the GPU’s';

  const sizes = withUnit(/^[kmg]i?b$/, (profile) => profile.most > 200 && isWhole(profile));
  const used = sizes.length === 2 ? usedOf(sizes, holder('busy')) : undefined;
  if (!used && sizes.length > 1)
    assign(
      'memTotal',
      sizes.find((size) =>
        isLimitOf(
          size,
          sizes.filter((other) => other !== size),
          gpus,
        ),
      ),
    );
  const amounts = sizes.filter((size) => !fields.has(size));
  const inUse = amounts.length === 2 ? usedOf(amounts, holder('busy')) : undefined;
  if (amounts.length > 1 && !inUse)
    doubt ??= 'has no heading, so used memory cannot be told from free';
  assign('memUsed', inUse ?? amounts[0]);
  const rest = amounts.filter((size) => !fields.has(size));
  if (hasUnits || inUse) assign('memFree', rest[0]);

  const powers = withUnit(/^w$/, (profile) => !isWhole(profile));
  if (powers.length > 1)
    assign(
      'powerLimit',
      powers.find((power) =>
        isLimitOf(
          power,
          powers.filter((other) => other !== power),
          gpus,
        ),
      ),
    );
  assign(
    'power',
    powers.find((power) => !fields.has(power)),
  );

  const { least, most } = PLAUSIBLE_CELSIUS;
  assign(
    'temperature',
    left(
      (each) => each.unit === '' && isWhole(each) && each.least >= least && each.most <= most,
    )[0],
  );

  const meanings = profiles.map((profile): Meaning => {
    const field = fields.get(profile);
    return field ? { field } : SKIP;
  });
  return { meanings, doubt };
}
