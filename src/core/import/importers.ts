import type { ImportHints } from '../../shared/library';
import type { Archive } from '../archive/archive';
import { memoryArchive } from '../archive/memory-archive';
import { ImportError, NOT_A_LOG, type Importer } from './imported';
import { nvidiaCsv } from './nvidia-csv';
import { nvidiaDmon } from './nvidia-dmon';
import { nvidiaTable } from './nvidia-table';
import { stallwatchCsv } from './stallwatch-csv';
import { tidyLineEnds } from './text/lines';

/** The first that recognises a file reads it. */
const IMPORTERS: Importer[] = [stallwatchCsv, nvidiaTable, nvidiaDmon, nvidiaCsv];

const HEAD_LENGTH = 2 ** 19;
/** Text holds no control characters but white space and colours. A crash may leave zeros later on. */
const BINARY = /[^\P{Cc}\s\b\u001b]/u; // eslint-disable-line no-control-regex
const SNIFFED_LENGTH = 256;

/** Reads any log, told by its content. Throws an `ImportError`. */
export async function importLog(
  text: AsyncIterable<string>,
  hints: ImportHints = {},
): Promise<Archive> {
  const source = text[Symbol.asyncIterator]();
  let [start, ended] = ['', false];
  while (start.length < HEAD_LENGTH && !ended) {
    const next = await source.next();
    if (next.done) ended = true;
    else start += next.value;
  }
  async function* pieces(): AsyncGenerator<string> {
    yield start;
    if (!ended) yield* { [Symbol.asyncIterator]: () => source };
  }
  try {
    if (ended && start.trim() === '') throw new ImportError('is empty. Check that the logger ran.');
    const lines = tidyLineEnds(start.slice(0, HEAD_LENGTH));
    const head =
      ended && start.length <= HEAD_LENGTH
        ? lines
        : lines.slice(0, lines.lastIndexOf('\n') + 1) || lines;
    const importer = IMPORTERS.find((each) => each.recognises(head));
    if (!importer || BINARY.test(head.slice(0, SNIFFED_LENGTH))) throw new ImportError(NOT_A_LOG);
    return memoryArchive(await importer.read({ head, pieces: pieces() }, hints));
  } finally {
    await source.return?.();
  }
}
