import type { Format } from '../reading';

const EPOCH_HEADER = /^Epoch \d{1,9}\/\d{1,9}$/;
/** Keras 2's "12/128 [=>..] - ETA: 3s", Keras 3's "12/128 ━━ 3s 43ms/step", or either's `verbose=2`. */
const COUNTER =
  /^ *(\d{1,12})\/(\d{1,12}|Unknown) (?:\[[=>.]+\] |━+ )?(?:- )?(?:ETA: |\d+s[ /]|\d+:\d\d)/;
const METRIC = / - [\w/]+: -?(?:\d|nan|inf)/g;

/** `fit` prints a header before each epoch's bar, unless there is only one epoch. */
export function keras(): Format {
  let epoch = 0;
  let headerSeen = false;
  let fitting: { count: number; total: number | null } | null = null;

  return (line, ended) => {
    if (ended && EPOCH_HEADER.test(line)) headerSeen = true;
    const counter = COUNTER.exec(line);
    if (!counter) return null;
    const [count, total] = [Number(counter[1]), Number(counter[2]) || null];
    // `predict` and downloads show no metrics.
    if (!line.match(METRIC)?.some((metric) => !metric.includes('ETA'))) {
      return ended ? { role: 'evaluation', name: 'keras', count, total } : null;
    }
    if (headerSeen) epoch++;
    const goesOn = fitting && count >= fitting.count && (fitting.total ?? total) === total;
    fitting = headerSeen || goesOn ? { count, total } : null;
    headerSeen = false;
    return fitting
      ? { role: 'training', name: 'keras fit', count, total, epoch, fromZero: true }
      : { role: 'unsure', name: 'keras', count, total, fromZero: true };
  };
}
