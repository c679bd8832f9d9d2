const [COMMA, POINT, ZERO] = [44, 46, 48];
const MOST_DECIMALS = 6;
/** Up to 15 digits, a decimal is the only one of its length that reads back as its double. */
const EXACT_BELOW = 1e15;
const LOW_DIGITS = 8;
/** A comma, and the longest that JavaScript prints a number. */
const MOST_BYTES_A_FIGURE = 26;

/**
 * Gathers text and numbers as UTF-8. A week of a large machine has 180 million figures, and
 * making a string of each takes most of the time that its export would.
 */
export class FigureWriter {
  private readonly encoder = new TextEncoder();
  private bytes = new Uint8Array(1 << 16);
  private length = 0;

  text(text: string): void {
    this.reserve(text.length * 3);
    this.length += this.encoder.encodeInto(text, this.bytes.subarray(this.length)).written;
  }

  /** `count` cells, each after a comma: empty where unknown, and else as `String` would give it. */
  figures(values: Float64Array, count: number): void {
    this.reserve(count * MOST_BYTES_A_FIGURE);
    for (let column = 0; column < count; column++) {
      this.bytes[this.length++] = COMMA;
      const value = values[column] ?? NaN;
      if (Number.isFinite(value) && !this.shortDecimal(value)) this.ascii(String(value));
    }
  }

  /** All that was written since the last time. */
  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length);
    this.length = 0;
    return taken;
  }

  private shortDecimal(value: number): boolean {
    for (let decimals = 0, scale = 1; decimals <= MOST_DECIMALS; decimals++, scale *= 10) {
      const scaled = Math.round(value * scale);
      if (value < 0 || scaled >= EXACT_BELOW) return false;
      if (scaled / scale !== value) continue;
      const whole = Math.floor(value);
      const high = Math.floor(whole / 10 ** LOW_DIGITS);
      if (high > 0) this.digits(high, 1);
      this.digits(whole - high * 10 ** LOW_DIGITS, high > 0 ? LOW_DIGITS : 1);
      if (decimals === 0) return true;
      this.bytes[this.length++] = POINT;
      this.digits(scaled - whole * scale, decimals);
      return true;
    }
    return false;
  }

  /** A whole number that fits 32 bits, padded with zeros. */
  private digits(number: number, least: number): void {
    const { bytes, length } = this;
    let left = number | 0;
    let count = 1;
    for (let bound = 10; bound <= left; bound *= 10) count++;
    this.length += Math.max(count, least);
    for (let at = this.length - 1; at >= length; at--) {
      const rest = (left / 10) | 0;
      bytes[at] = ZERO + left - rest * 10;
      left = rest;
    }
  }

  private ascii(text: string): void {
    for (let at = 0; at < text.length; at++) this.bytes[this.length++] = text.charCodeAt(at);
  }

  private reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const larger = new Uint8Array((this.length + more) * 2);
    larger.set(this.bytes.subarray(0, this.length));
    this.bytes = larger;
  }
}
