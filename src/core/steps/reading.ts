/**
 * What a counter counts. `unsure` may be training or evaluation, `other` is any other work that
 * holds training up, and `ignored` is neither steps nor a pause, as epochs are.
 */
export type Role = 'training' | 'unsure' | 'evaluation' | 'other' | 'ignored';

/** One counter, as one line shows it. */
export interface Reading {
  role: Role;
  /** With the total, this tells one counter from another. It holds no figure that changes. */
  name: string;
  /** Steps done. */
  count: number;
  total: number | null;
  /** A log line every so many steps, instead of a bar. */
  logged?: boolean;
  /** The bar's first drawing: what it shows was done before, if at all. */
  opening?: boolean;
  /** The counter is known to have started at zero, though that was not shown. */
  fromZero?: boolean;
  /** Changes when, and only when, the counter starts again. */
  epoch?: number;
  /** How long the bar says that it has run, rounded down. */
  ageMs?: number;
}

/** `was-…` says what the last bar was, `cleared` that it was wiped, `lost` that output is missing. */
export type Hint = 'was-training' | 'was-evaluation' | 'cleared' | 'lost';

/**
 * Reads one line without its escape codes, or returns null. A bar is not ended until its next
 * redraw, so lines are offered while they grow: a format answers only once no more text can change
 * its answer, and the line is then not offered again.
 */
export type Format = (line: string, ended: boolean) => Reading | Hint | null;
