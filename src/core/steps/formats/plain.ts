import { readLabel } from '../labels';
import type { Format } from '../reading';

/** "step 120/5000", "Step [120/5000]", "iter 120:" or "global_step=120". */
const COUNTER =
  /(?<![\w/-])(?:global[_ ])?(?:step|iter|iteration|batch)[ :=[]{1,8}(\d{1,12})(?: ?\/ {0,8}(\d{1,12}))?(?![\w/]|[.,]\d)/i;
const LOSS = /loss\W{1,4}(?:\d|nan)/i;
/** Installers and build tools number their few stages in the same way. */
const MIN_TOTAL_WITHOUT_LOSS = 100;

/** Waits for the end of the line, which may yet turn out to be the label of a bar. */
export const plain: Format = (line, ended) => {
  const counter = ended ? COUNTER.exec(line) : null;
  if (!counter) return null;
  const [text, digits, shownTotal] = counter;
  const total = Number(shownTotal) || null;
  const { role } = readLabel(line.slice(0, counter.index));
  const standsAlone =
    !/^batch/i.test(text) &&
    (total ? total >= MIN_TOTAL_WITHOUT_LOSS : counter.index === 0 && line[text.length] === ':');
  if (role === 'other' || !(standsAlone || LOSS.test(line))) return null;
  return {
    role: role === 'evaluation' ? role : 'unsure',
    name: 'plain',
    logged: true,
    count: Number(digits),
    total,
  };
};
