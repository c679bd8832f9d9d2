import type { History, Row } from '../../shared/history';
import { decodeBlock } from '../store/block';
import { isMinor } from './detail';
import type { Header, Resolution } from './layout';
import type { Overview } from './overview';

const LINE_FEED = 0x0a;

export interface Snapshot extends Overview {
  resolution: Resolution;
  history: History;
}

/** Gives each row the minor metrics of the coarser row that holds it. */
function fillIn(rows: readonly Row[], coarse: readonly Row[], columns: readonly number[]): void {
  let at = 0;
  for (const row of rows) {
    while ((coarse[at]?.end ?? Infinity) < row.end) at++;
    const source = coarse[at];
    if (!source) return;
    const lengthMs = row.end - row.start;
    const { min, max, knownMs } = (row.folded ??= {
      min: row.mean.slice(),
      max: row.mean.slice(),
      knownMs: row.mean.map((value) => (Number.isNaN(value) ? 0 : lengthMs)),
    });
    const share = lengthMs / (source.end - source.start);
    for (const column of columns) {
      const mean = (row.mean[column] = source.mean[column] as number);
      min[column] = source.folded?.min[column] ?? mean;
      max[column] = source.folded?.max[column] ?? mean;
      knownMs[column] = (source.folded?.knownMs[column] ?? lengthMs / share) * share;
    }
  }
}

export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  let at = bytes.indexOf(LINE_FEED) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at))) as Header;
  const { columns, events, jobs, blocks, ...rest } = header;
  const layout = {
    columns: new Map(columns.map((_, column) => [column, column])),
    jobs: new Map(jobs.map((job, index) => [index + 1, job])),
  };
  const [rows, coarse]: [Row[], Row[]] = [[], []];
  for (const { length, folded, minor } of blocks)
    (minor ? coarse : rows).push(
      ...decodeBlock(bytes.subarray(at, (at += length)), folded, layout),
    );
  const minorColumns = columns.flatMap((id, column) => (isMinor(id) ? column : []));
  fillIn(rows, coarse, minorColumns);
  return { ...rest, history: { columns, rows, events } };
}
