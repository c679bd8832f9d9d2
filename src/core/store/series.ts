import { unzigzag, zigzag, type VarintReader, type VarintWriter } from './varint';

/** Differences between such integers are still exact in a double after zigzag. */
const MAX_INTEGER = 2 ** 50;
const UNKNOWN = 0;

function greatestCommonDivisor(a: number, b: number): number {
  // Exact up to MAX_INTEGER, and several times as quick as `%` on doubles.
  return b > 0 ? greatestCommonDivisor(b, a - Math.floor(a / b) * b) : a;
}

/**
 * Rounds to `decimals` places and writes the differences. Their common factor is taken out,
 * so that figures which move in pages or in whole percents cost no more for being exact.
 */
export function writeSeries(out: VarintWriter, values: Float64Array, decimals: number): void {
  const count = values.length;
  let largest = 0;
  for (let index = 0; index < count; index++) {
    const size = Math.abs(values[index] as number);
    if (size > largest && size < Infinity) largest = size;
  }
  let scale = 10 ** decimals;
  while (largest * scale > MAX_INTEGER) scale = 10 ** --decimals;
  let factor = 0;
  for (let index = 0; index < count && factor !== 1; index++) {
    const size = Math.abs(Math.round((values[index] as number) * scale));
    if (size < Infinity) factor = greatestCommonDivisor(size, factor);
  }
  factor ||= 1;

  out.write(zigzag(decimals));
  out.write(factor);
  let previous = 0;
  for (let index = 0; index < count; index++) {
    const integer = Math.round((values[index] as number) * scale);
    if (!Number.isFinite(integer)) out.write(UNKNOWN);
    else {
      out.write(zigzag((integer - previous) / factor) + 1);
      previous = integer;
    }
  }
}

/** Which of a series' `count` values are wanted: from `first` up to, but without, `pastLast`. */
export interface Slice {
  count: number;
  first: number;
  pastLast: number;
}

/** Puts the slice in every `stride`th place of `into`, from `place` on. Leaves the unknown alone. */
export function readSeries(
  input: VarintReader,
  { count, first, pastLast }: Slice,
  into: Float64Array,
  place = 0,
  stride = 1,
): void {
  const scale = 10 ** unzigzag(input.read());
  const factor = input.read();
  let integer = 0;
  for (let index = 0; index < pastLast; index++) {
    const token = input.read();
    if (token === UNKNOWN) continue;
    integer += unzigzag(token - 1) * factor;
    if (index >= first) into[place + (index - first) * stride] = integer / scale;
  }
  input.skip(count - pastLast);
}

export function skipSeries(input: VarintReader, count: number): void {
  // Its decimals and its factor come first.
  input.skip(2 + count);
}
