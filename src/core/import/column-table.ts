import type { Row } from '../../shared/history';
import type { Job } from '../../shared/processes';
import { asReadings } from '../archive/readings';
import type { RowTable } from '../archive/row-table';
import type { Column } from './column';
import { LIMITS, tooLarge } from './limits';

export interface Intervals {
  starts: ArrayLike<number>;
  ends: ArrayLike<number>;
  /** Set for readings of a moment, which all count alike however far apart they were taken. */
  weightMs?: number;
}

export function checkSize(samples: number, columns: number): void {
  if (samples > LIMITS.samples) throw tooLarge(`${LIMITS.samples / 1e6} million samples`);
  if (samples * columns > LIMITS.figures) throw tooLarge(`${LIMITS.figures / 1e6} million figures`);
}

export function columnTable(
  columns: Column[],
  { starts, ends, weightMs }: Intervals,
  jobAt: (index: number) => Job | null = () => null,
): RowTable {
  const width = columns.length;
  const timeOf = (index: number) => ({
    start: starts[index] as number,
    end: ends[index] as number,
  });
  return {
    length: ends.length,
    timeOf,
    slice(first, pastLast) {
      const count = Math.max(0, Math.min(pastLast, ends.length) - first);
      const figures = new Float64Array(count * width);
      columns.forEach((column, at) => {
        for (let row = 0; row < count; row++) figures[row * width + at] = column.get(first + row);
      });
      const rows = Array.from({ length: count }, (_, at): Row => {
        const mean = figures.subarray(at * width, (at + 1) * width);
        const { start, end } = timeOf(first + at);
        return { start, end, job: jobAt(first + at), mean };
      });
      return asReadings(rows, weightMs);
    },
  };
}
