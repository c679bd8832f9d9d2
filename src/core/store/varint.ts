/** Eight bytes hold 56 bits, which is more than a double can count. */
const MAX_BYTES = 8;
const CUT_SHORT = 'a block is cut short';

/** Writes unsigned LEB128. By division, since shifts stop at 32 bits. */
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
      this.buffer[this.length++] = 128 + (value & 127);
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
    const first = this.bytes[this.offset++] ?? 128;
    return first < 128 ? first : this.readRest(first - 128);
  }

  skip(count: number): void {
    const { bytes } = this;
    let { offset } = this;
    // Without a branch, since the top bits of noise cannot be predicted.
    while (count > 0 && offset < bytes.length) count -= 1 - ((bytes[offset++] as number) >> 7);
    if (count > 0) throw new Error(CUT_SHORT);
    this.offset = offset;
  }

  private readRest(value: number): number {
    for (let length = 1, weight = 128; length < MAX_BYTES; length++, weight *= 128) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) break;
      if (byte < 128) return value + byte * weight;
      value += (byte - 128) * weight;
    }
    throw new Error(CUT_SHORT);
  }
}

export function zigzag(signed: number): number {
  return signed < 0 ? -2 * signed - 1 : 2 * signed;
}

export function unzigzag(unsigned: number): number {
  const odd = unsigned & 1;
  return ((unsigned + odd) / 2) * (1 - 2 * odd);
}
