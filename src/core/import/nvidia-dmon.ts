import type { Importer } from './imported';
import { readRows } from './nvidia/rows';
import { splitPrefix } from './text/prefixes';

const HEADING = /^"?#\s*(?:Date\s+)?(?:Time\s+)?gpu[ \u00a0]+[a-z]/;
/** Without its heading, as `grep -v '#'` leaves it. */
const BARE_ROW = /^ *(?:\d{8} +)?(?:[\d:]{8} +)?\d+(?: +(?:\d+|-)){2,} *$/;

/** A spreadsheet keeps each line in one cell, which it may quote and pad. */
function split(text: string): string[][] {
  return text.split('\n').map((line) => line.replace(/^[\s"#]+/, '').match(/[^\s",;]+/g) ?? []);
}

/** `nvidia-smi dmon`. With `--format csv`, it is read as any other CSV. */
export const nvidiaDmon: Importer = {
  recognises(head) {
    const lines = head.split('\n').map((line) => splitPrefix(line).rest);
    const opening = lines.slice(0, 3).slice(0, -1);
    return lines.some((line) => HEADING.test(line)) || opening.some((line) => BARE_ROW.test(line));
  },
  read: (text, hints) => readRows('nvidia-smi dmon', split, text, hints),
};
