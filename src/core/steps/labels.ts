import type { Reading, Role } from './reading';

const EVALUATION =
  /\b(?:val|valid(?:at\w*)?|eval\w*|test(?:ing|s)?|dev|sanity|predict\w*|infer\w*|sampling|generating)\b/;
/** Not within a run's name, such as "adam_epoch_15". */
const NUMBERED_EPOCH = /(?:\b|train_)epoch[\W_]{0,4}\d/;
const OTHER_WORK =
  /\b(?:(?:down|up|pre)?load(?:ing)?|fetch\w*|map(?:ping)?|filter\w*|tokeni[sz]\w*|(?:pre)?process\w*|prepar\w*|extract\w*|scan\w*|cach(?:e|ing)|sav(?:e|ing)|writing|reading|resolving|casting|convert\w*|building|creating|computing|encoding|indexing|packing|applying|adding|truncating|copying|shards?|checkpoints?|split|finding)\b/;
const TRAINING = /\b(?:(?:pre)?train(?:ing)?|fine ?tun\w*|steps?|iter(?:ation)?s?)\b/;
const EPOCHS = /\b(?:epochs?|folds?|trials?)\b/;
/** From the first figure on, as in "val_loss=0.3", a label no longer says what the bar is. */
const FIGURES = /(?:\b[a-z]{1,12}[_/])?(?:loss|acc|\blr\b).*/;

function roleOf(label: string): Role {
  const words = label.replace(FIGURES, '').replace(/[_-]/g, ' ');
  if (EVALUATION.test(words)) return 'evaluation';
  if (NUMBERED_EPOCH.test(label)) return 'training';
  if (OTHER_WORK.test(words)) return 'other';
  if (EPOCHS.test(words)) return 'ignored';
  return TRAINING.test(words) ? 'training' : 'unsure';
}

/** What a bar's description says about it. */
export function readLabel(label: string): Pick<Reading, 'role' | 'name'> {
  const lower = label.toLowerCase();
  const name = lower.replace(FIGURES, '').replace(/[^a-z]+/g, '');
  return { role: roleOf(lower), name };
}
