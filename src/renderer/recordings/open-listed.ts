import type { Update } from '../../shared/api';
import type { Listed } from '../../shared/library';
import { showProgress } from '../notices/notify';

const readings: (() => void)[] = [];

export function readingWords(fileNames: string[]): string {
  return `Reading ${fileNames.length === 1 ? fileNames[0] : `${fileNames.length} files`}…`;
}

/** Shows that the engine is reading files from the command line or the menu, until `openListed`. */
export function acceptOpening({ opening }: Update): void {
  if (opening) readings.push(showProgress(readingWords(opening)));
}

/** Opens files that the engine has read. The code for it loads with the first of them. */
export function openListed(files: Listed[]): void {
  readings.shift()?.();
  void import('./deferred').then(({ receive }) => receive(files));
}
