import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import { plainText } from '../terminal';

const WIDTH = { least: 30, offTerminal: 80, most: 100 };
const GUTTER = 10;
/** Below this a section's title gets a line of its own. */
const LEAST_WIDTH_FOR_GUTTER = 64;

export type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'hasColors'>;

interface Setting {
  width?: number;
  marker?: string;
  indent?: number;
  style?: (text: string) => string;
}

/** The width and colours of one terminal, and the ways to set text in them. */
export class Page {
  readonly paint: ReturnType<typeof picocolors.createColors>;
  readonly width: number;
  /** The width of a section's body. */
  readonly bodyWidth: number;

  constructor(terminal: Terminal) {
    this.paint = picocolors.createColors(terminal.isTTY === true && terminal.hasColors());
    // A terminal that nobody has sized reports no columns.
    const columns = (terminal.isTTY && terminal.columns) || WIDTH.offTerminal;
    this.width = Math.max(WIDTH.least, Math.min(WIDTH.most, columns));
    this.bodyWidth = this.width - (this.width < LEAST_WIDTH_FOR_GUTTER ? 2 : GUTTER);
  }

  /** Wraps anybody's text, hanging after a marker of `indent` columns. */
  paragraph(
    text: string,
    { width = this.bodyWidth, marker = '', indent = marker.length, style = String }: Setting = {},
  ): string[] {
    // A figure stays with its unit.
    const glued = plainText(text).replace(
      /(?<=\d) (?=(?:m?s|min|h|[kKMGT]i?B(?:\/s)?)\b)/g,
      '\u00a0',
    );
    // A flag is there to be copied, so it is never broken.
    return wrapAnsi(glued, width - indent, { hard: !glued.includes(' --columns ') })
      .split('\n')
      .map((line) => style(line.replaceAll('\u00a0', ' ')))
      .map((line, row) => (row === 0 ? marker : ' '.repeat(indent)) + line);
  }

  /** A judgement's first lines, after a dot of its colour. */
  headline(text: string, colour: (text: string) => string): string[] {
    return this.paragraph(text, {
      width: this.width,
      marker: `${colour('●')} `,
      indent: 2,
      style: (line) => colour(this.paint.bold(line)),
    });
  }

  section(title: string, body: string[]): string[] {
    if (body.length === 0) return [];
    const margin = ' '.repeat(this.width - this.bodyWidth);
    const indented = body.map((line) => (line ? margin + line : ''));
    if (margin.length < GUTTER) return [this.paint.bold(title), ...indented];
    return [this.paint.bold(title) + margin.slice(title.length) + body[0], ...indented.slice(1)];
  }
}
