import { bare } from '../text/numbers';
import { FIELDS, fieldOf, SKIP, UNITS, type FieldId, type Meaning } from './fields';

const squeeze = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

const BY_NAME = new Map(
  (Object.keys(FIELDS) as FieldId[]).flatMap((field) =>
    fieldOf(field).names.map((name, rank): [string, Meaning] => [squeeze(name), { field, rank }]),
  ),
);

/** The rest of what nvidia-smi and dmon can print. */
const UNUSED =
  /^(?:utilization\.(?:memory|encoder|decoder|jpeg|ofa)|memory\.reserved|temperature\.(?:memory|gpu\.tlimit)|power\.(?:management|min_limit)|(?:clocks\w*|pcie?|ecc|fan|encoder|inforom|accounting|driver_model|gom|mig|module|power_smoothing|protected_memory|retired_pages|remapped_rows|vgpu\w+|gsp|c2c|fabric|platform|reset_status|dramencryption)\..+|gpu_recovery_action|edpp_multiplier|pstate|count|compute_\w+|display_\w+|\w+_mode|\w+_version|mtemp|mem|enc|dec|jpg|ofa|bar1|ccpm|sbecc|dbecc|pci)$/;

/** For columns that were given other names. The first whose patterns all occur among the words wins. */
const BY_WORDS: [FieldId, ...RegExp[]][] = [
  [
    'skip',
    /^(cpus?|ram|sys|system|host|disk|swap|net|fan|enc|encoder|dec|decoder|reserved|loss|step|batch|data|pid|process|energy)$/,
  ],
  ['time', /^(time|timestamp|ts|datetime|elapsed|unix|unixtime)$/],
  ['name', /^(name|model)$/],
  ['uuid', /^(uuid|bus)$/],
  ['skip', /^(temp|temperature)$/, /^(mem|memory|vram|max|limit|tlimit)$/],
  ['temperature', /^(temp|temperature)$/],
  ['powerLimit', /^(power|pwr)$/, /^(limit|max|cap)$/],
  ['power', /^(power|pwr|watts?)$/],
  ['memClock', /^(clocks?|clk|freq|frequency)$/, /^(mem|memory|vram)$/],
  ['clockMax', /^(clocks?|clk|freq|frequency)$/, /^max$/],
  ['clock', /^(clocks?|clk|freq|frequency)$/],
  ['skip', /^(mem|memory|vram)$/, /^(util|utili[sz]ation|percent|pct|perc|%)$/],
  ['memTotal', /^(mem|memory|vram)$/, /^(total|size|capacity)$/],
  ['memFree', /^(mem|memory|vram)$/, /^(free|available)$/],
  ['memUsed', /^(mem|memory|vram)$/],
  ['busy', /^(util|utili[sz]ation|usage|load|busy)$/],
  ['busy', /^gpu$/, /^(percent|pct|%)$/],
  ['index', /^(gpu|device|card)$/, /^(index|idx|id|number|num|no)$/],
];

/** What a column holds, by its heading; null where that does not say. */
export function meaningOfName(heading: string): Meaning | null {
  const [, name = '', bracketed] =
    /^#?\s*(.*?)\s*(?:[[(]([^[(]*)[\])])?$/s.exec(bare(heading)) ?? [];
  const stated = bracketed?.trim().toLowerCase();
  const known = BY_NAME.get(squeeze(name));
  if (known) return { ...known, unit: stated };
  if (UNUSED.test(name.toLowerCase()) && !(name === 'mem' && stated?.endsWith('b'))) return SKIP;
  if (/^(gpu|device|id)$/i.test(name) && !stated) return { field: 'index', rank: 2 };

  const spaced = `${name.replace(/([a-z]{2})([A-Z][a-z])/g, '$1 $2').replace(/^gpu/i, 'gpu ')} ${stated ?? ''}`;
  const words: string[] = spaced.toLowerCase().match(/[a-z]+|%/g) ?? [];
  const [field] =
    BY_WORDS.find(([, ...patterns]) =>
      patterns.every((pattern) => words.some((word) => pattern.test(word))),
    ) ?? [];
  const unit = stated ?? words.findLast((word) => UNITS.has(word) || word === 'ms');
  return field ? { field, unit } : null;
}

/** The same for a name that the user gave, which may be our own, and may end in `:dmy` or `:mdy`. */
export function meaningOfHint(hint: string): Meaning | null {
  const [, name = '', order] = /^(.*?)(?::(dmy|mdy))?$/is.exec(hint.trim()) ?? [];
  if (/^[-_]?$/.test(name)) return SKIP;
  const own = (Object.keys(FIELDS) as FieldId[]).find((id) => squeeze(id) === squeeze(name));
  // A misspelt field must not pass for another.
  const meaning = own ? { field: own } : meaningOfName(name);
  if (!meaning || (name.includes('.') && meaning.rank === undefined)) return null;
  if (name.toLowerCase() === 'mem') return { field: 'memUsed', rank: 0 };
  return { rank: 0, ...meaning, order: order?.toLowerCase() as Meaning['order'] };
}

/** As `--columns` takes it, with nothing that a shell would act on. */
export function nameOf({ field, order }: Meaning): string {
  const name = field === 'time' ? field : (fieldOf(field).names[0] as string);
  return order ? `${name}:${order}` : name;
}
