import type { Update } from '../../shared/api';
import { showProgress } from '../notices/notify';

const readings: (() => void)[] = [];

export function readingWords(fileNames: string[]): string {
  return `Reading ${fileNames.length === 1 ? fileNames[0] : `${fileNames.length} files`}…`;
}

/** Opens the files from the command line or the menu, and shows progress while they are read. */
export function acceptOpening({ opening, open }: Update): void {
  if (opening) readings.push(showProgress(readingWords(opening)));
  if (!open) return;
  readings.shift()?.();
  void import('./deferred').then(({ receive }) => receive(open));
}
