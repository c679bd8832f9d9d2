import type { ColumnsQuestion, ImportHints } from '../../shared/library';
import type { Held } from '../archive/memory-archive';

/** The name of a GPU whose log gives none. */
export const UNNAMED_GPU = 'NVIDIA GPU';

/** A file's text, read once. */
export interface LogText {
  /** Its beginning, cut at a line's end where it has one. */
  head: string;
  /** All of it, from the beginning, in pieces that end anywhere. */
  pieces: AsyncIterable<string>;
}

export interface Importer {
  /** Whether a file that begins like this is in its format. */
  recognises(head: string): boolean;
  read(text: LogText, hints: ImportHints): Promise<Held>;
}

/** The message follows the file's name, and names the cause and the remedy. */
export class ImportError extends Error {
  constructor(
    message: string,
    /** Set where naming the columns would let it be read. */
    readonly question?: ColumnsQuestion,
  ) {
    super(message);
  }
}

export const NOT_A_LOG =
  'is not a Stallwatch recording, nor a log that it reads. Name a .stall file, a CSV that Stallwatch exported, or the output of nvidia-smi: --query-gpu, dmon or its table.';
