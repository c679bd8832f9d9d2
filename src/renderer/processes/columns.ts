import type { MetricId, Unit } from '../../shared/metrics';
import type { ProcessRow } from '../../shared/processes';
import type { Resource } from '../resources';

export type Amounts = Record<AmountColumn, number | null>;
export type AmountColumn = keyof typeof AMOUNT_COLUMNS;
export type TextColumn = keyof typeof TEXT_COLUMNS;
export type Column = AmountColumn | TextColumn;

export interface Sort {
  column: Column;
  descending: boolean;
}

interface AmountSpec {
  label: string;
  unit: Unit;
  resource: Resource;
  field: keyof ProcessRow;
  /** The whole job's figure. */
  job: MetricId;
  /** The amount that shades a cell fully. */
  full: number | MetricId;
}

export const TEXT_COLUMNS = { name: 'Name', pid: 'PID', user: 'User', state: 'State' };

// prettier-ignore
export const AMOUNT_COLUMNS = {
  cpu: { label: 'CPU', unit: 'cores', resource: 'cpu', field: 'cpuCores', job: 'job.cpu', full: 2 },
  memory: { label: 'Memory', unit: 'bytes', resource: 'memory', field: 'memoryBytes', job: 'job.mem', full: 'mem.total' },
  read: { label: 'Disk read', unit: 'bytesPerSecond', resource: 'disk', field: 'readBytesPerSecond', job: 'job.read', full: 100e6 },
  write: { label: 'Disk write', unit: 'bytesPerSecond', resource: 'disk', field: 'writeBytesPerSecond', job: 'job.write', full: 100e6 },
  gpu: { label: 'GPU', unit: 'percent', resource: 'gpu', field: 'gpuPercent', job: 'job.gpuBusy', full: 100 },
  vram: { label: 'VRAM', unit: 'bytes', resource: 'gpu', field: 'gpuMemoryBytes', job: 'job.gpuMem', full: 'gpu.memTotal' },
} as const satisfies Record<string, AmountSpec>;

export const AMOUNT_IDS = Object.keys(AMOUNT_COLUMNS) as AmountColumn[];

export function isAmount(column: Column): column is AmountColumn {
  return column in AMOUNT_COLUMNS;
}

export function amountsFrom(read: (spec: (typeof AMOUNT_COLUMNS)[AmountColumn]) => number | null) {
  return Object.fromEntries(AMOUNT_IDS.map((id) => [id, read(AMOUNT_COLUMNS[id])])) as Amounts;
}
