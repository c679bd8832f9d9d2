import type { Importer } from './imported';
import { readRows } from './nvidia/rows';

const HEADING = /^"?#\s*(?:Date\s+)?(?:Time\s+)?gpu +[a-z]/m;
/** Without its heading, as `grep -v '#'` leaves it. */
const BARE_ROW = /^ *(?:\d{8} +)?(?:[\d:]{8} +)?\d+(?: +(?:\d+|-)){2,} *$/;

/** A spreadsheet keeps each line in one cell, which it may quote and pad. */
function split(text: string): string[][] {
  return text.split('\n').map((line) => line.replace(/^[\s"#]+/, '').match(/[^\s",;]+/g) ?? []);
}

/** `nvidia-smi dmon`. With `--format csv`, it is read as any other CSV. */
export const nvidiaDmon: Importer = {
  recognises: (head) =>
    HEADING.test(head) ||
    head
      .split('\n', 3)
      .slice(0, -1)
      .filter((line) => BARE_ROW.test(line)).length > 0,
  read: (text, hints) => readRows('nvidia-smi dmon', split, text, hints),
};
