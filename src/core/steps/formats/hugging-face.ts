import type { Format } from '../reading';

/** The Trainer's two tqdm bars have no labels, but the figures that it logs tell them apart. */
export const huggingFace: Format = (line) => {
  if (/^\{'(?:loss|train_runtime)': /.test(line)) return 'was-training';
  return /^\{'eval_\w+': /.test(line) ? 'was-evaluation' : null;
};
