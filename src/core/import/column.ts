const CHUNK = 1024;
const SCALES = [1, 10, 100, 1000];
const WIDTHS = [Uint8Array, Uint16Array, Uint32Array];

/** Each figure is `(base + code × step) ÷ scale`, and code 0 is unknown. */
interface Packed {
  codes: Uint8Array | Uint16Array | Uint32Array;
  base: number;
  step: number;
  scale: number;
}

/** A number stands for a chunk that holds nothing else. */
type Chunk = number | Packed | Float64Array;

function commonDivisor(a: number, b: number): number {
  while (b > 0) [a, b] = [b, a % b];
  return a;
}

function packAt(scale: number, values: Float64Array): Packed | null {
  let [first, least, most, step] = [NaN, Infinity, -Infinity, 0];
  for (const value of values) {
    if (Number.isNaN(value)) continue;
    const whole = Math.round(value * scale);
    if (whole / scale !== value || Math.abs(whole) > 2 ** 51) return null;
    if (Number.isNaN(first)) first = whole;
    if (whole < least) least = whole;
    if (whole > most) most = whole;
    if (step !== 1) step = commonDivisor(Math.abs(whole - first), step);
  }
  step ||= 1;
  const base = least - step;
  const Codes = WIDTHS.find((width) => (most - base) / step < 256 ** width.BYTES_PER_ELEMENT);
  if (!Codes) return null;
  const codes = new Codes(CHUNK);
  // An unknown figure becomes 0 as it is stored.
  for (let at = 0; at < CHUNK; at++)
    codes[at] = (Math.round((values[at] as number) * scale) - base) / step;
  return { codes, base, step, scale };
}

function pack(values: Float64Array): Chunk {
  const first = values[0] as number;
  if (values.every((value) => Object.is(value, first))) return first;
  for (const scale of SCALES) {
    const packed = packAt(scale, values);
    if (packed) return packed;
  }
  return values.slice();
}

/** One metric's figures, kept exactly in a byte or two each, so that a week of them fits in memory. */
export class Column {
  private readonly chunks: Chunk[] = [];
  private readonly open = new Float64Array(CHUNK).fill(NaN);

  static from(length: number, valueAt: (index: number) => number): Column {
    const column = new Column();
    for (let index = 0; index < length; index++) column.set(index, valueAt(index));
    return column;
  }

  /** Indexes must not fall. Those that are left out are unknown. */
  set(index: number, value: number): void {
    while (index >= (this.chunks.length + 1) * CHUNK) {
      this.chunks.push(pack(this.open));
      this.open.fill(NaN);
    }
    this.open[index % CHUNK] = value;
  }

  /** NaN where it is unknown. */
  get(index: number): number {
    const place = Math.floor(index / CHUNK);
    const chunk = this.chunks[place] ?? (place === this.chunks.length ? this.open : NaN);
    if (typeof chunk === 'number') return chunk;
    if (chunk instanceof Float64Array) return chunk[index % CHUNK] as number;
    const code = chunk.codes[index % CHUNK] as number;
    return code === 0 ? NaN : (chunk.base + code * chunk.step) / chunk.scale;
  }
}
