const [COMMA, POINT, ZERO] = [44, 46, 48];
const MILLION = 1e6;
/** Up to 15 digits, a decimal is the only one of its length that reads back as its double. */
const EXACT_BELOW = 1e15;
/** A comma, and the longest that JavaScript prints a number. */
const MOST_BYTES_A_FIGURE = 26;

// Each of these writes at `at`, and returns where it ended.

/** `number` fits 31 bits. */
function putDigits(bytes: Uint8Array, at: number, number: number, count: number): number {
  for (let place = at + count - 1, left = number | 0; place >= at; place--) {
    const rest = (left / 10) | 0;
    bytes[place] = ZERO + left - rest * 10;
    left = rest;
  }
  return at + count;
}

function putSmall(bytes: Uint8Array, at: number, number: number): number {
  let count = 1;
  for (let bound = 10; bound <= number; bound *= 10) count++;
  return putDigits(bytes, at, number, count);
}

function putString(bytes: Uint8Array, at: number, value: number): number {
  const text = String(value);
  for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
  return at + text.length;
}

/** Nearly all figures are whole, or have at most six decimals. */
function putFigure(bytes: Uint8Array, at: number, value: number): number {
  if (value < 0 || value >= EXACT_BELOW) return putString(bytes, at, value);
  if (value === (value | 0)) return putSmall(bytes, at, value | 0);
  const isWhole = Number.isInteger(value);
  const scaled = isWhole ? value : Math.floor(value * MILLION + 0.5);
  if (!isWhole && (scaled >= EXACT_BELOW || scaled / MILLION !== value))
    return putString(bytes, at, value);
  const high = Math.floor(scaled / MILLION);
  let end = putSmall(bytes, at, high | 0);
  if (!isWhole) bytes[end++] = POINT;
  end = putDigits(bytes, end, (scaled - high * MILLION) | 0, 6);
  while (!isWhole && bytes[end - 1] === ZERO) end--;
  return end;
}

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
    const { bytes } = this;
    let at = this.length;
    for (let column = 0; column < count; column++) {
      bytes[at++] = COMMA;
      const value = column < values.length ? (values[column] as number) : NaN;
      if (Number.isFinite(value)) at = putFigure(bytes, at, value);
    }
    this.length = at;
  }

  /** All that was written since the last time. */
  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length);
    this.length = 0;
    return taken;
  }

  private reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const larger = new Uint8Array((this.length + more) * 2);
    larger.set(this.bytes.subarray(0, this.length));
    this.bytes = larger;
  }
}
