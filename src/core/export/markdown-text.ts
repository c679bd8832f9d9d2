// GitHub turns @names, #numbers, addresses and hashes into links even when they are escaped. Only
// code is safe from that, so whatever is more than a plain word is set as code.

const PLAIN_WORD = /^[\p{L}\p{M}\p{N}\p{So}'’‘“”"(),.;:?!%/+=·×±°–—…-]*$/u;
/** Plain characters that still make a link or an emoji. */
const LINKED = /:\S*[:/]|www\.|\bGH-\d|\b[0-9a-f]{7,40}\b/i;
const CLOCK_TIME = /^[\d:]+$/;
/** Dashes and slashes that start an option or a path read better as code. */
const OPTION_OR_PATH = /^(?:--?|\/)\p{L}/u;
/** A sentence's own punctuation stays outside. */
const WORD = /^([(“]*)(.*?)([,.;:)”]{0,3})$/s;
/** What would open a list or a rule at the start of a line. */
const OPENS_BLOCK = /^(\d*)(?=[-+=]|(?<=\d)[.)](?: |$))/;

const oneLine = (text: string): string =>
  text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();

function fenceFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

export function inlineCode(text: string): string {
  const line = oneLine(text);
  const [fence, pad] = [fenceFor(line, 1), line.includes('`') ? ' ' : ''];
  return line && fence + pad + line + pad + fence;
}

export function codeBlock(text: string): string[] {
  const fence = fenceFor(text, 3);
  return [fence, ...text.split(/\r\n?|\n/), fence];
}

function asWord(word: string): string {
  const [, before = '', core = '', after = ''] = WORD.exec(word) ?? [];
  const linked = LINKED.test(word) && !CLOCK_TIME.test(core);
  const plain = PLAIN_WORD.test(core) && !linked && !OPTION_OR_PATH.test(core);
  return plain ? word : before + inlineCode(core) + after;
}

/** Anybody's text, on one line that shows just that. */
export function inlineText(text: string): string {
  return oneLine(text).split(' ').map(asWord).join(' ').replace(OPENS_BLOCK, '$1\\');
}

/** A bar ends a cell even inside code. */
export const cellText = (text: string): string => inlineText(text).replace(/\\*\|/g, '\\|');
