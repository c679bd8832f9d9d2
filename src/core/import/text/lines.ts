import { ImportError } from '../imported';
import { LIMITS } from '../limits';

export interface Lines {
  /** Joined by line feeds, with none at the end. */
  text: string;
  /** Set on a last line that has no line end: the length of the whole file. */
  cutAt?: number;
}

export const tidyLineEnds = (text: string): string => text.replace(/\r+\n?/g, '\n');

/** Regroups text into blocks of whole lines. */
export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<Lines> {
  let [rest, length] = ['', 0];
  for await (const piece of pieces) {
    length += piece.length;
    // A carriage return at the very end may have its line feed in the next piece.
    const end = Math.max(piece.lastIndexOf('\n'), piece.replace(/\r$/, '').lastIndexOf('\r')) + 1;
    if (end > 0) yield { text: tidyLineEnds(rest + piece.slice(0, end)).slice(0, -1) };
    rest = (end > 0 ? '' : rest) + piece.slice(end);
    if (rest.length > LIMITS.lineLength)
      throw new ImportError(
        `has a line of more than ${LIMITS.lineLength / 2 ** 20} MiB, which no log has. Check that it is the right file.`,
      );
  }
  if (rest.endsWith('\r')) yield { text: tidyLineEnds(rest).slice(0, -1) };
  else if (rest) yield { text: rest, cutAt: length };
}

const QUOTED_LENGTH = 90;

/** Part of a file, to be shown in a message. */
export function quote(text: string): string {
  const line = text.trim();
  return JSON.stringify(line.length > QUOTED_LENGTH ? `${line.slice(0, QUOTED_LENGTH)}…` : line);
}

/** Holds back a block that ends inside a quoted cell. */
export async function* withWholeCells(blocks: AsyncIterable<Lines>): AsyncGenerator<Lines> {
  let held: string | null = null;
  for await (const block of blocks) {
    const text: string = held === null ? block.text : `${held}\n${block.text}`;
    const isOpen: boolean = held === null && (text.match(/"/g)?.length ?? 0) % 2 === 1;
    held = isOpen ? text : null;
    if (!isOpen) yield { text };
  }
  if (held !== null) yield { text: held };
}
