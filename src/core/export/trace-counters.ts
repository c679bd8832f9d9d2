import type { Row } from '../../shared/history';
import { describeMetric, type MetricId, type Unit } from '../../shared/metrics';

/**
 * A trace's counter holds its value until the next, and cannot be blank. No figure is negative,
 * so this one is mistaken neither for a zero nor for a plateau.
 */
export const UNKNOWN_COUNT = -1;

const UNITS: Record<Unit, string> = {
  percent: '(%)',
  bytes: '(bytes)',
  bytesPerSecond: '(bytes/s)',
  perSecond: '(per second)',
  cores: '(cores)',
  count: '(count)',
  milliseconds: '(ms)',
  hertz: '(Hz)',
  watts: '(W)',
  celsius: '(°C)',
};

/** The first that fits names a metric's group, and may put words before its label. */
const GROUPS: [pattern: RegExp, group: string, prefix?: string][] = [
  [/^job\.time\..*/, 'Where the job’s time went'],
  [/^job\.gpu\.(.+)\.\w+$/s, 'Job', 'GPU $1: '],
  [/^job\..*/, 'Job'],
  [/^gpu\.\w+$/, 'All GPUs'],
  [/^gpu\.(.+)\.\w+$/s, 'GPU $1'],
  [/^cpu\.\w+$/, 'CPU'],
  [/^mem\..*/, 'Memory'],
  [/^disk\.\w+$/, 'All disks'],
  [/^disk\.(.+)\.\w+$/s, 'Disk $1'],
  [/^mount\.(.+)\.\w+$/s, 'Mount $1'],
  [/^net\.\w+$/, 'Network'],
  [/^net\.(.+)\.\w+$/s, 'Network', '$1: '],
  [/^cpu\.(.+)\.\w+$/s, 'Cores', 'Core $1: '],
  [/^(\w+)\..*/s, '$1'],
];

/** They serve the arithmetic of step times, and mean nothing to look at. */
const INTERNAL = /^job\.(?:stepsTimed|stepTimeSum|stepTimeSquares)$/;
const ONE_CORE = /^cpu\.\d+\./;

export interface Counter {
  group: string;
  name: string;
  unit: string;
  read(row: Row): number | undefined;
}

/** A job is never in most of its states, and their tracks would bury the others. */
function isWorthATrack(id: MetricId, counter: Counter, rows: Row[]): boolean {
  const least = id.startsWith('job.time.') ? Number.MIN_VALUE : 0;
  return !INTERNAL.test(id) && rows.some((row) => (counter.read(row) ?? NaN) >= least);
}

/** Folded rows would lose their spikes, so a metric that moves within them gets two more counters. */
function withExtremes(mean: Counter, column: number, rows: Row[]): Counter[] {
  const moves = rows.some(({ folded }) => (folded?.min[column] ?? 0) < (folded?.max[column] ?? 0));
  const extreme = (plane: 'min' | 'max', word: string): Counter => ({
    ...mean,
    name: `${mean.name}, ${word}`,
    read: (row) => (row.folded?.[plane] ?? row.mean)[column],
  });
  return moves ? [mean, extreme('max', 'highest'), extreme('min', 'lowest')] : [mean];
}

/** One for each metric that is known at some time, group after group. */
export function countersOf(columns: MetricId[], rows: Row[]): Counter[] {
  return columns
    .map((id, column) => ({ id, column, rank: GROUPS.findIndex(([pattern]) => pattern.test(id)) }))
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ id, column, rank }) => {
      const [pattern, group, prefix = ''] = GROUPS[rank] as (typeof GROUPS)[number];
      const { label, unit } = describeMetric(id);
      const counter: Counter = {
        group: id.replace(pattern, group),
        name: id.replace(pattern, prefix) + label,
        unit: UNITS[unit],
        read: (row) => row.mean[column],
      };
      if (!isWorthATrack(id, counter, rows)) return [];
      return ONE_CORE.test(id) ? counter : withExtremes(counter, column, rows);
    });
}

/** The times at which a counter changes, and its last value once more at the end. */
export function* stepsOf(counter: Counter, rows: Row[]): Iterable<[time: number, value: number]> {
  let shown = UNKNOWN_COUNT;
  let until = rows[0]?.start ?? 0;
  for (const [index, row] of rows.entries()) {
    if (row.start > until && shown !== UNKNOWN_COUNT) yield [until, (shown = UNKNOWN_COUNT)];
    const figure = counter.read(row) ?? NaN;
    const value = Number.isFinite(figure) ? figure : UNKNOWN_COUNT;
    // chrome://tracing would take a counter that has not begun for zero.
    if (value !== shown || index === 0) yield [row.start, (shown = value)];
    until = row.end;
  }
  yield [until, shown];
}
