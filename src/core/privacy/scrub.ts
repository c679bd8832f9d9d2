import { maskCommandLine } from './mask';
import {
  HOME,
  LIKELY_USER_NAMES,
  namesIn,
  namesSomeone,
  ROOT_HOME,
  spellingsOf,
  USER_NAMES,
  type User,
} from './people';

const SOMEONE = '<user>';
/** A shorter name is part of too many words to be looked for inside one. */
const LEAST_LENGTH_IN_WORD = 4;
/** The start of an option, as before the `max` of `--max-steps` or `--lr-max`. */
const IN_OPTION = /(?:^|\s)--[a-z\d_-]*$/;
const LONGEST_OPTION = 40;

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
const hide = (name: string): string => (namesSomeone(name) ? SOMEONE : name);

/** Words end at anything but a letter, and where the case rises. Numbers end at anything but a digit. */
function joins(left = '', right = ''): boolean {
  const pair = left + right;
  return /^(?:\p{L}{2}|\d\d)$/u.test(pair) && !/^\p{Ll}\p{Lu}$/u.test(pair);
}

function standsAlone(name: string, at: number, text: string): boolean {
  const [before, after] = [text.slice(Math.max(0, at - LONGEST_OPTION), at), at + name.length];
  const possessive = name.length >= LEAST_LENGTH_IN_WORD && text[after] === 's';
  const end = possessive ? after + 1 : after;
  return (
    !IN_OPTION.test(before) && !joins(before.at(-1), name[0]) && !joins(text[end - 1], text[end])
  );
}

/** Takes secrets, home folders and people's names out of text. Scrubbing twice changes nothing. */
export class Scrubber {
  private readonly names: RegExp | null;
  private readonly home: RegExp | null;

  /** A name that one of the `texts` gives away is looked for in all text. */
  constructor(
    { name, home, aliases = [] }: User,
    accounts: readonly string[],
    texts: readonly string[],
  ) {
    const found = [name ?? '', ...aliases, ...accounts, ...[home ?? '', ...texts].flatMap(namesIn)];
    const names = [...new Set(found.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
    this.names = names.length > 0 ? new RegExp(names.map(literal).join('|'), 'giu') : null;
    // A container's home may be a folder such as /tmp or /workspace, which is nobody's.
    const folder = home?.replace(/[\\/]+$/, '') ?? '';
    this.home = /.[\\/]./.test(folder)
      ? new RegExp(String.raw`(?<![\w.~-])${literal(folder)}(?![\w-]|\.\w)`, 'g')
      : null;
  }

  /** For what a person typed, or a program was given. */
  text(text: string): string {
    return this.prose(maskCommandLine(text));
  }

  /** For text that holds no secret, whatever may look like one. */
  prose(text: string): string {
    return this.hideNames(this.hidePlaces(text), standsAlone);
  }

  /** Host names run words together. */
  hostname(text: string): string {
    return this.hideNames(
      this.hidePlaces(text),
      (name, at, whole) => name.length >= LEAST_LENGTH_IN_WORD || standsAlone(name, at, whole),
    );
  }

  private hidePlaces(text: string): string {
    const homeless = (this.home ? text.replace(this.home, '~') : text)
      .replace(HOME, (path, top: string | undefined, name: string) =>
        top ? '~' : path.slice(0, -name.length) + hide(name),
      )
      .replace(ROOT_HOME, '~');
    return [...USER_NAMES, ...LIKELY_USER_NAMES].reduce(
      (left, place) => left.replace(place, hide),
      homeless,
    );
  }

  private hideNames(text: string, isName: typeof standsAlone): string {
    if (!this.names) return text;
    const { names } = this;
    return text
      .split(SOMEONE)
      .map((part) => part.replace(names, (name, at) => (isName(name, at, part) ? SOMEONE : name)))
      .join(SOMEONE);
  }
}
