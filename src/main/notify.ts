import { Notification } from 'electron';
import { join } from 'node:path';
import icon from '../../build/icon.png';
import type { Alert } from '../core/alerts/alerts';

const MOST_KEPT = 20;
/** A notification that has been garbage collected no longer reports its click. */
const shown: Notification[] = [];

/** Linux reads a tooltip or a notification's body, though not its title, as markup. */
export function asDesktopText(text: string): string {
  if (process.platform !== 'linux') return text;
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function notify({ title, body }: Alert, onClick: () => void): void {
  const notification = new Notification({
    title,
    body: asDesktopText(body),
    icon: join(__dirname, icon),
  });
  notification.on('click', onClick).show();
  if (shown.push(notification) > MOST_KEPT) shown.shift()?.close();
}
