import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Archive } from '../../core/archive/archive';
import { judgedRange } from '../../core/archive/judged-range';
import { csvChunks } from '../../core/export/csv';
import { markdownReport } from '../../core/export/markdown';
import { traceChunks } from '../../core/export/trace';
import { reportOn } from '../../core/report';
import type { TimeRange } from '../../shared/frame';
import type { ExportFormat } from '../../shared/library';
import { writeRecordingFile } from '../store/copy';
import { htmlOf } from './html';

export type Extension = ExportFormat | 'csv.gz';

/** Makes a new file that only its owner can read. */
type Write = (archive: Archive, range: TimeRange, path: string) => Promise<void>;

type Content = (archive: Archive, range: TimeRange) => Iterable<string | Uint8Array>;

const newFile = (path: string): NodeJS.WritableStream =>
  createWriteStream(path, { flags: 'wx', mode: 0o600, highWaterMark: 1 << 20 });

function plain(content: Content): Write {
  return (archive, range, path) => pipeline(content(archive, range), newFile(path));
}

function gzipped(content: Content): Write {
  // Noisy digits gain little from a longer search.
  const options = { level: constants.Z_BEST_SPEED, chunkSize: 1 << 20 };
  return (archive, range, path) =>
    pipeline(content(archive, range), createGzip(options), newFile(path));
}

function report(tell: (archive: Archive, range: TimeRange) => string): Write {
  return plain((archive, range) => [tell(archive, judgedRange(archive.contents(), range))]);
}

export const FORMATS: Record<Extension, Write> = {
  html: plain((archive, range) => [htmlOf(archive, range)]),
  md: report(markdownReport),
  json: report((archive, range) => `${JSON.stringify(reportOn(archive, range), null, 2)}\n`),
  csv: plain(csvChunks),
  'csv.gz': gzipped(csvChunks),
  'trace.json': plain(traceChunks),
  stall: writeRecordingFile,
};

export const EXTENSIONS = Object.keys(FORMATS) as Extension[];

/** The longest that fits, so that `.trace.json` is not taken for `.json`. */
export function extensionOf(path: string): Extension | undefined {
  return EXTENSIONS.toSorted((a, b) => b.length - a.length).find((extension) =>
    path.toLowerCase().endsWith(`.${extension}`),
  );
}
