import type { Update } from '../../shared/api';
import { showProgress } from '../notices/notify';
import { readingWords } from './reading-words';

const readings: (() => void)[] = [];

/** Opens the files from the command line or the menu, and shows progress while they are read. */
export function acceptOpening({ opening, open }: Update): void {
  if (opening) readings.push(showProgress(readingWords(opening)));
  if (!open) return;
  readings.shift()?.();
  void import('./deferred').then(({ receive }) => receive(open));
}
