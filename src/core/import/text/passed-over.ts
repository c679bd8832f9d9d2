import { counted } from '../../diagnosis/wording';

/**
 * Counts the lines that held neither a row nor a heading. It quotes none, since a job's output may
 * hold anything, and notes go into exports.
 */
export class PassedOver {
  count = 0;
  private first = 0;

  add(line: number): void {
    if (this.count++ === 0) this.first = line;
  }

  get notes(): string[] {
    if (this.count === 0) return [];
    const first = this.count === 1 ? '' : 'the first is ';
    return [
      `Passed over ${counted(this.count, 'line')} with no whole row: ${first}line ${this.first}.`,
    ];
  }
}
