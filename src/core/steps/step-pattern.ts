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
