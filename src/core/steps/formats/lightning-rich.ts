import { readLabel } from '../labels';
import type { Format } from '../reading';

/** "Epoch 0/9 ━━━╺━━ 120/1910 0:00:05". Without colours, the bar's empty part is blank. */
const TASK =
  /^(Epoch (\d{1,9})(?:\/-?\d{1,9})?|Validation|Sanity Checking|Testing|Predicting)[ ━╸╺-]+(\d{1,12})\/(\d{1,12}|--|\?) +[\d-]/;

export const lightningRich: Format = (line) => {
  const [, label, epoch, count, total] = TASK.exec(line) ?? [];
  if (label === undefined) return null;
  return {
    ...readLabel(label),
    count: Number(count),
    total: Number(total) || null,
    epoch: epoch === undefined ? undefined : Number(epoch),
  };
};
