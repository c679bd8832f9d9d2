import type { Row } from '../../shared/history';
import type { MetricId } from '../../shared/metrics';
import type { Job } from '../../shared/processes';
import { encodeBlock, MAX_BLOCK_ROWS } from '../store/block';
import { precisionOf } from '../store/precision';
import { isMinor, roundingOf } from './detail';
import type { BlockEntry } from './layout';

export type Block = Omit<BlockEntry, 'length'> & { bytes: Uint8Array };

/** Every metric as it was stored, or one class of them, rounded. */
export type Part = 'exact' | 'major' | 'minor';

/** Encodes rows with these columns, and lists the jobs that it meets. */
export class BlockWriter {
  private readonly jobNumbers = new Map<Job, number>();

  constructor(private readonly columns: readonly MetricId[]) {}

  get jobs(): Job[] {
    return [...this.jobNumbers.keys()];
  }

  write(rows: readonly Row[], part: Part): Block[] {
    const minor = part === 'minor';
    const precisions = this.columns.map(precisionOf);
    const round = part === 'exact' ? (plane: Float64Array) => plane : this.rounderOf(minor);
    const blocks: Block[] = [];
    for (let first = 0; first < rows.length; first += MAX_BLOCK_ROWS) {
      const some = rows
        .slice(first, first + MAX_BLOCK_ROWS)
        .map(({ start, end, job, mean, folded }): Row => ({
          start: Math.round(start),
          end: Math.round(end),
          job,
          mean: round(mean),
          folded: folded && { ...folded, min: round(folded.min), max: round(folded.max) },
        }));
      const folded = some.some((row) => row.folded);
      const lasting = some.filter(({ start, end }) => end > start);
      const bytes = encodeBlock(lasting, folded, precisions, (job) => this.numberOf(job));
      blocks.push({ bytes, folded, minor });
    }
    return blocks;
  }

  /** Rounds one class of metrics, and makes the other unknown, which takes no room. */
  private rounderOf(minor: boolean): (plane: Float64Array) => Float64Array {
    const kept = this.columns.flatMap((id, column) =>
      isMinor(id) === minor ? { column, round: roundingOf(id) } : [],
    );
    return (plane) => {
      const rounded = new Float64Array(plane.length).fill(NaN);
      for (const { column, round } of kept) rounded[column] = round(plane[column] ?? NaN);
      return rounded;
    };
  }

  private numberOf(job: Job): number {
    if (!this.jobNumbers.has(job)) this.jobNumbers.set(job, this.jobNumbers.size + 1);
    return this.jobNumbers.get(job) as number;
  }
}
