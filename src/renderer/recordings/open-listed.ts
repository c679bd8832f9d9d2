import type { Listed } from '../../shared/library';

/** Opens files that the user has brought. The code for it loads with the first of them. */
export function openListed(files: Listed[]): void {
  void import('./opening').then(({ receive }) => receive(files));
}
