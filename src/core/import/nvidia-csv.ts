import type { Importer } from './imported';
import { readRows } from './nvidia/rows';
import { csvSplitter, delimiterOf } from './text/csv';

/** `nvidia-smi --query-gpu=… --format=csv`. It has no mark of its own, so it takes any text but JSON and XML. */
export const nvidiaCsv: Importer = {
  recognises: (head) => !/^\s*(?:[{<]|\[\s*(?:[{[\]"]|\d(?!\d{3}[-/])))/.test(head),
  read: (text, hints) =>
    readRows('nvidia-smi CSV', csvSplitter(delimiterOf(text.head)), text, hints),
};
