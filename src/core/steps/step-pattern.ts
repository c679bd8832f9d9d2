/** Reads `--step-pattern`. Python's spelling of a named group is accepted too. */
export function parseStepPattern(text: string): RegExp {
  const example = String.raw`Try one like 'step (\d+)'.`;
  let pattern: RegExp;
  try {
    pattern = new RegExp(text.replace(/\(\?P</g, '(?<'));
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)?.toLowerCase();
    throw new Error(`--step-pattern is not a regular expression (${reason}). ${example}`, {
      cause: error,
    });
  }
  if (pattern.test('')) {
    throw new Error(`--step-pattern matches empty text, and so every line. ${example}`);
  }
  return pattern;
}

/** In a line that still grows, "1" may become "12" or "1,200". */
const SETTLED_AFTER_CHARACTERS = 2;

/** Finds the user's pattern in the lines of one stream, each match once. */
export class PatternMatcher {
  private readonly pattern: RegExp;
  private matchesTaken = 0;

  constructor(pattern: RegExp) {
    this.pattern = new RegExp(pattern, 'g');
  }

  /** The counter of each new match, or null for a match that is one step. */
  read(line: string, ended: boolean): (number | null)[] {
    const settledTo = ended ? line.length : line.length - SETTLED_AFTER_CHARACTERS;
    const matches = [...line.matchAll(this.pattern)]
      .filter(
        (match) => match[0] && (match.length === 1 || match.index + match[0].length <= settledTo),
      )
      .slice(this.matchesTaken);
    this.matchesTaken = ended ? 0 : this.matchesTaken + matches.length;
    return matches.flatMap((match) => {
      if (match.length === 1) return [null];
      const digits = (match.groups?.step ?? match[1] ?? '').replace(/[ ,_]/g, '');
      return /^\d{1,12}$/.test(digits) ? [Number(digits)] : [];
    });
  }
}
