/** Process names and paths can hold escape sequences, which a terminal would obey. */
export function plainText(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '�');
}

/** Blocks of lines, with a blank line between those that have any. */
export function joinBlocks(blocks: string[][]): string {
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
