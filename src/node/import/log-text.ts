import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ImportError } from '../../core/import/imported';
import { LIMITS, tooLarge } from '../../core/import/limits';

const PIECE_BYTES = 2 ** 16;
const GZIP_MAGIC = 0x1f8b;
/** The dullest log packs about 150 to 1, and the same byte over and over 1,000 to 1. */
const BOMB = { fromBytes: 64 * 2 ** 20, ratio: 400 };

/** A file's text, unpacked where it is gzipped. `onCut` hears of a gzip that stops short. */
export async function* textOf(path: string, onCut: () => void): AsyncGenerator<string> {
  const file = await open(path);
  const { size } = await file.stat();
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2, 0).finally(() => file.close());
  const limit = tooLarge(`${LIMITS.textBytes / 2 ** 30} GiB of text`);
  if (size > LIMITS.textBytes) throw limit;

  const stored = createReadStream(path, { highWaterMark: PIECE_BYTES });
  const gunzip =
    buffer.readUInt16BE() === GZIP_MAGIC ? createGunzip({ chunkSize: PIECE_BYTES }) : null;
  let decoder: TextDecoder | undefined;
  let length = 0;
  try {
    for await (const bytes of (gunzip
      ? pipeline(stored, gunzip, () => {})
      : stored) as AsyncIterable<Buffer>) {
      length += bytes.length;
      if (length > LIMITS.textBytes) throw limit;
      if (gunzip && length > Math.max(BOMB.fromBytes, gunzip.bytesWritten * BOMB.ratio))
        throw new ImportError(
          `unpacks to over ${BOMB.ratio} times its size, which no log does. If it is one, unpack it first.`,
        );
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    // A logger that was killed while it wrote through gzip leaves this.
    if (code === 'Z_BUF_ERROR' && length > 0) onCut();
    else
      throw code.startsWith('Z_')
        ? new ImportError(`is a damaged gzip (${message}). Copy it again.`)
        : error;
  }
}
