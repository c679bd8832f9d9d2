export function readingWords(fileNames: string[]): string {
  return `Reading ${fileNames.length === 1 ? fileNames[0] : `${fileNames.length} files`}…`;
}
