import { readLabel } from '../labels';
import type { Format, Reading } from '../reading';

/** ": 73% ━━╸─ 55/75 ". Downloads count in units, and so do not match. */
const COUNTER = /: {1,3}\d{1,3}% [━╸─]{1,60} (\d{1,12})\/(\d{1,12}) /;
/** Training's bar is labelled with a table row that starts with the epoch and the GPU's memory. */
const TRAINING_ROW = /^ *(\d{1,6})\/\d{1,6} +[\d.]+G /;
const VALIDATION_HEADER = /^ *(?:Class +Images|classes +top1_acc)/;

export function readUltralyticsLabel(label: string): Pick<Reading, 'role' | 'name'> | null {
  if (TRAINING_ROW.test(label)) return { role: 'training', name: 'ultralytics' };
  return VALIDATION_HEADER.test(label) ? { role: 'evaluation', name: 'ultralytics' } : null;
}

export const ultralytics: Format = (line) => {
  const counter = COUNTER.exec(line);
  if (!counter) return null;
  const label = line.slice(0, counter.index);
  const epoch = TRAINING_ROW.exec(label)?.[1];
  return {
    ...(readUltralyticsLabel(label) ?? readLabel(label)),
    count: Number(counter[1]),
    total: Number(counter[2]),
    epoch: epoch === undefined ? undefined : Number(epoch),
  };
};
