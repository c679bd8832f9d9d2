import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Archive } from '../../core/archive/archive';
import { csvChunks } from '../../core/export/csv';
import { markdownReport } from '../../core/export/markdown';
import { traceChunks } from '../../core/export/trace';
import { reportOn } from '../../core/report';
import type { TimeRange } from '../../shared/frame';
import type { ExportFormat } from '../../shared/library';
import { writeRecordingFile } from '../store/copy';
import { htmlOf } from './html';

export type Extension = ExportFormat | 'csv.gz';

interface Format {
  /** What it takes of a file with several runs, unless told. */
  takes: 'all' | 'last run';
  /** Makes a new file that only its owner can read. */
  write(archive: Archive, range: TimeRange, path: string): Promise<void>;
}

type Content = (archive: Archive, range: TimeRange) => Iterable<string | Uint8Array>;

const newFile = (path: string): NodeJS.WritableStream =>
  createWriteStream(path, { flags: 'wx', mode: 0o600, highWaterMark: 1 << 20 });

function plain(content: Content): Format['write'] {
  return (archive, range, path) => pipeline(content(archive, range), newFile(path));
}

function gzipped(content: Content): Format['write'] {
  // Noisy digits gain little from a longer search.
  const options = { level: constants.Z_BEST_SPEED, chunkSize: 1 << 20 };
  return (archive, range, path) =>
    pipeline(content(archive, range), createGzip(options), newFile(path));
}

export const FORMATS: Record<Extension, Format> = {
  html: { takes: 'all', write: plain((archive, range) => [htmlOf(archive, range)]) },
  md: { takes: 'last run', write: plain((archive, range) => [markdownReport(archive, range)]) },
  json: {
    takes: 'last run',
    write: plain((archive, range) => [`${JSON.stringify(reportOn(archive, range), null, 2)}\n`]),
  },
  csv: { takes: 'all', write: plain(csvChunks) },
  'csv.gz': { takes: 'all', write: gzipped(csvChunks) },
  'trace.json': { takes: 'all', write: plain(traceChunks) },
  stall: { takes: 'all', write: writeRecordingFile },
};

export const EXTENSIONS = Object.keys(FORMATS) as Extension[];

/** The longest that fits, so that `.trace.json` is not taken for `.json`. */
export function extensionOf(path: string): Extension | undefined {
  return EXTENSIONS.toSorted((a, b) => b.length - a.length).find((extension) =>
    path.toLowerCase().endsWith(`.${extension}`),
  );
}
