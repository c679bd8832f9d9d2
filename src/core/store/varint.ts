/** Eight bytes hold 56 bits, which is more than a double can count. */
const MAX_BYTES = 8;

/** Writes unsigned LEB128. By arithmetic, since bit operators stop at 32 bits. */
export class VarintWriter {
  private buffer = new Uint8Array(4096);
  private length = 0;

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  write(value: number): void {
    if (this.length + MAX_BYTES > this.buffer.length) {
      const larger = new Uint8Array(this.buffer.length * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    for (; value >= 128; value = Math.floor(value / 128))
      this.buffer[this.length++] = 128 + (value % 128);
    this.buffer[this.length++] = value;
  }
}

export class VarintReader {
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get remaining(): number {
    return this.bytes.length - this.offset;
  }

  read(): number {
    let value = 0;
    for (let weight = 1; weight < 128 ** MAX_BYTES; weight *= 128) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) break;
      if (byte < 128) return value + byte * weight;
      value += (byte - 128) * weight;
    }
    throw new Error('a block is cut short');
  }
}

export function zigzag(signed: number): number {
  return signed < 0 ? -2 * signed - 1 : 2 * signed;
}

export function unzigzag(unsigned: number): number {
  return unsigned & 1 ? -(unsigned + 1) / 2 : unsigned / 2;
}
