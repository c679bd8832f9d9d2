/** How far a counter rose. One that fell was reset, so the rise is unknown. */
export function rise(
  before: number | null | undefined,
  after: number | null | undefined,
): number | null {
  if (before == null || after == null || after < before) return null;
  return after - before;
}

/** A quotient that is unknown when either side is, or when there is nothing to divide by. */
export function ratio(
  part: number | null | undefined,
  whole: number | null | undefined,
  scale = 1,
): number | null {
  return part == null || whole == null || whole <= 0 ? null : (part / whole) * scale;
}

export function percent(
  part: number | null | undefined,
  whole: number | null | undefined,
): number | null {
  const share = ratio(part, whole, 100);
  return share === null ? null : Math.min(100, share);
}

/** The sum of the known figures; unknown when none is. */
export function sumKnown(figures: Iterable<number | null | undefined>): number | null {
  let sum: number | null = null;
  for (const figure of figures) if (figure != null) sum = (sum ?? 0) + figure;
  return sum;
}

export interface Change<Reading> {
  before: Reading | undefined;
  after: Reading;
  /** Measured time between the two; 0 for the first reading. */
  seconds: number;
}

/** Pairs each reading of some counters with the one before it. */
export class Counters<Reading> {
  private last: { reading: Reading; atMs: number } | undefined;

  advance(reading: Reading, atMs: number): Change<Reading> {
    const last = this.last;
    this.last = { reading, atMs };
    return { before: last?.reading, after: reading, seconds: last ? (atMs - last.atMs) / 1000 : 0 };
  }
}

/** The rate of one counter, picked out of both readings. */
export function perSecond<Reading>(
  { before, after, seconds }: Change<Reading>,
  pick: (reading: Reading) => number | null | undefined,
): number | null {
  return before === undefined ? null : ratio(rise(pick(before), pick(after)), seconds);
}

/** One step of an exponential average, after this many of its time constants. */
export function approach(average: number, latest: number, timeConstants: number): number {
  return average + (latest - average) * (1 - Math.exp(-timeConstants));
}
