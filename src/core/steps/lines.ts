/** Longer lines are read in pieces of this many characters. */
export const MAX_LINE_LENGTH = 1000;
/** ASCII's "cancel". It marks lost output, and takes the place of the line that was cut. */
export const OUTPUT_LOST = '\x18';

/* eslint-disable no-control-regex -- these are what a terminal obeys */
const CONTROL = /[\r\n\x08]+|\x18|\x1b\[[0-?]{0,40}[@-~]/g;
const CUT_CONTROL = /\x1b(?:\[[0-?]{0,40})?$/;
/* eslint-enable no-control-regex */
const MAX_CONTROL_LENGTH = 42;

/** `atMs` is when the line's latest text arrived. */
export type LineListener = (line: string, ended: boolean, atMs: number) => void;

/** Cuts one stream at line ends and cursor movements, and drops its colours. */
export class LineSplitter {
  private line = '';
  private lineAtMs = 0;
  private cutControl = '';

  constructor(private readonly listener: LineListener) {}

  feed(chunk: string, atMs: number): void {
    const all = this.cutControl + chunk;
    this.cutControl = CUT_CONTROL.exec(all.slice(-MAX_CONTROL_LENGTH))?.[0] ?? '';
    const text = all.slice(0, all.length - this.cutControl.length);
    let from = 0;
    for (const { 0: control, index } of text.matchAll(CONTROL)) {
      this.add(text.slice(from, index), atMs);
      from = index + control.length;
      if (control === OUTPUT_LOST) this.line = OUTPUT_LOST;
      if (this.line && !control.endsWith('m')) this.end();
    }
    this.add(text.slice(from), atMs);
    if (this.line) this.listener(this.line, false, this.lineAtMs);
  }

  private add(text: string, atMs: number): void {
    for (let from = 0; from < text.length;) {
      const piece = text.slice(from, from + MAX_LINE_LENGTH - this.line.length);
      from += piece.length;
      this.line += piece;
      this.lineAtMs = atMs;
      if (this.line.length === MAX_LINE_LENGTH) this.end();
    }
  }

  private end(): void {
    this.listener(this.line, true, this.lineAtMs);
    this.line = '';
  }
}
