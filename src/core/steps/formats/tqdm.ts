import { readLabel } from '../labels';
import type { Format, Reading, Role } from '../reading';
import { readUltralyticsLabel } from './ultralytics';

/** "133/266 [00:15<00:15, 8.47it/s", "1260it [02:21, 8.92it/s" or "1.2M/5M [00:01<…". */
const COUNTER =
  /(?<![^ |])(\d{1,12})(\.\d{1,3})?([a-z]{0,12})(?:\/([\d.]{1,12}[a-z]{0,2}|\?)| [a-z]{1,12})? \[(\d{1,4}(?::\d\d){1,2})/i;
const RATE =
  /^(?:<[\d:?]{1,12})?, {1,6}(\?|[\d.]{1,12}) ?(?:([a-z]{1,12})\/s|s\/ ?([a-z]{1,12})[,\]])/i;
const BAR = /(?:(\d{1,3})%)?\|[^|]*\| $|(\d{1,3})% $/;
const STEP_UNIT = /^(?:it|iters?|iterations?|batch|batches|steps?|updates?)$/i;
const EPOCH_UNIT = /^(?:ep|epochs?)$/i;
const EPOCH_OF = /epoch\W{0,4}(\d{1,9}) ?\/ ?(\d{1,9})/i;

function roleWith(unit: string, role: Role): Role {
  if (EPOCH_UNIT.test(unit)) return 'ignored';
  if (STEP_UNIT.test(unit) || role === 'evaluation') return role;
  // A training bar that counts images shows no steps, and no pause either.
  return role === 'training' ? 'ignored' : 'other';
}

/** "Epoch 3/10" at 2/10 or 3/10 is the bar of the epochs themselves. */
function countsEpochs(label: string, { count, total }: Reading): boolean {
  const [, epoch, epochs] = EPOCH_OF.exec(label) ?? [];
  return Number(epochs) === total && Math.abs(Number(epoch) - count) <= 1;
}

/** Also the bars of Lightning, the Hugging Face Trainer and older Ultralytics. */
export const tqdm: Format = (line, ended) => {
  if (ended && line.length >= 20 && !line.trim()) return 'cleared';
  const counter = COUNTER.exec(line);
  if (!counter) return null;
  const [text, digits, fraction, suffix, shownTotal, clock = ''] = counter;
  const rate = RATE.exec(line.slice(counter.index + text.length));
  const head = line.slice(0, counter.index);
  const bar = BAR.exec(head);
  // tqdm crops a line to the terminal's width, rate first.
  if (!rate && !(ended && bar)) return null;

  const label = head.slice(0, bar?.index);
  const { role, name } = readUltralyticsLabel(label) ?? readLabel(label);
  const scaled = fraction ?? (shownTotal && (suffix || /[^\d?]/.test(shownTotal)));
  const reading: Reading = {
    role: roleWith(scaled ? 'scaled' : (rate?.[2] ?? rate?.[3] ?? 'it'), role),
    name,
    count: Number(digits),
    total: Number(shownTotal) || null,
    opening: rate?.[1] === '?',
    ageMs: clock.split(':').reduce((sum, part) => sum * 60 + Number(part), 0) * 1000,
  };
  // Ranks that write at once, or lost output, can splice two lines into one.
  const percent = Number(bar?.[1] ?? bar?.[2]);
  const spliced =
    !scaled && reading.total && Math.abs((100 * reading.count) / reading.total - percent) > 1;
  return spliced || countsEpochs(label, reading) ? { ...reading, role: 'ignored' } : reading;
};
