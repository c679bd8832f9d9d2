import type { StreamName } from './job';

/** For each stream and batch. Counters say where a job is, so the newest output is all that matters. */
const MAX_BYTES = 128 * 1024;
const MAX_PIECES = 1024;

export interface CopiedOutput {
  stream: StreamName;
  /** Output before this was dropped, so it may start within a line. */
  afterGap: boolean;
  bytes: Uint8Array;
  /** When each piece of `bytes` was read, in epoch milliseconds, and where it ends. */
  pieces: { atMs: number; end: number }[];
}

/** A bounded copy of one stream's newest output, kept until the recorder asks for it. */
export class OutputCopy {
  private readonly buffer = Buffer.allocUnsafe(MAX_BYTES);
  private pieces: CopiedOutput['pieces'] = [];
  private afterGap = false;

  constructor(private readonly stream: StreamName) {}

  add(bytes: Buffer, atMs: number): void {
    while (this.pieces.length > 0 && !this.hasRoomFor(bytes)) this.dropOlderHalf();
    const dropped = Math.max(0, bytes.length - MAX_BYTES);
    this.afterGap ||= dropped > 0;
    const end = this.length + bytes.copy(this.buffer, this.length, dropped);
    const last = this.pieces.at(-1);
    if (last?.atMs === atMs) last.end = end;
    else this.pieces.push({ atMs, end });
  }

  take(): CopiedOutput | null {
    const { stream, afterGap, pieces } = this;
    if (pieces.length === 0) return null;
    const bytes = Buffer.from(this.buffer.subarray(0, this.length));
    this.pieces = [];
    this.afterGap = false;
    return { stream, afterGap, bytes, pieces };
  }

  private get length(): number {
    return this.pieces.at(-1)?.end ?? 0;
  }

  private hasRoomFor(bytes: Buffer): boolean {
    return this.length + bytes.length <= MAX_BYTES && this.pieces.length < MAX_PIECES;
  }

  private dropOlderHalf(): void {
    const { length } = this;
    const start = this.pieces.splice(0, Math.ceil(this.pieces.length / 2)).at(-1)?.end ?? 0;
    this.buffer.copyWithin(0, start, length);
    for (const piece of this.pieces) piece.end -= start;
    this.afterGap = true;
  }
}
