import { counted } from '../../diagnosis/wording';
import { quote } from './lines';

/** Counts the lines that held neither a row nor a heading, and keeps the first to show. */
export class PassedOver {
  count = 0;
  private first = '';

  add(line: number, text: string): void {
    if (this.count++ === 0) this.first = `line ${line}, ${quote(text)}`;
  }

  get notes(): string[] {
    if (this.count === 0) return [];
    const first = this.count === 1 ? '' : 'the first is ';
    return [`Passed over ${counted(this.count, 'line')} with no whole row: ${first}${this.first}.`];
  }
}
