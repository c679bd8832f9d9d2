import { plainText } from './terminal';

export const asWarning = (text: string): string => `stallwatch: ${plainText(text)}\n`;

export function warn(text: string): void {
  process.stderr.write(asWarning(text));
}
