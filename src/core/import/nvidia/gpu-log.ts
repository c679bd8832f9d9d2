import { UNKNOWN_MACHINE, type HealthByCollector } from '../../../shared/machine';
import type { MetricId } from '../../../shared/metrics';
import type { Held } from '../../archive/memory-archive';
import { meanOfKnown } from '../../gpu/average';
import { sumKnown } from '../../rates';
import { Column } from '../column';
import { columnTable } from '../column-table';
import type { PassedOver } from '../text/passed-over';
import { timelineOf, type Clock } from '../time/timeline';
import type { GpuSeries, Series } from './gpu-series';
import { putInOrder } from './rounds';

const UNSEEN =
  'This log shows only the GPUs: not the CPU, memory, disks or the job. To see those, start the job with stallwatch run.';
const RENUMBERED =
  'Several of its GPUs have one index, as on several machines, so all are numbered afresh.';
const BLIND = { state: 'unsupported', reason: UNSEEN } as const;
const HEALTH: HealthByCollector = {
  gpu: { state: 'ok', reason: null },
  ...Object.fromEntries(
    ['cpu', 'memory', 'disk', 'network', 'processes', 'job'].map((collector) => [collector, BLIND]),
  ),
};
const TOTALS = { busy: meanOfKnown, memUsed: sumKnown, memTotal: sumKnown };

export interface GpuLog {
  /** Follows "rows of". */
  format: string;
  gpus: GpuSeries;
  clock: Clock | null;
  intervalMs: number | undefined;
  passedOver: PassedOver;
  notes: string[];
}

/** Of used, free and total memory, any two give the third. */
function completeMemory({ figures }: Series, rounds: number): void {
  const [used, free, total] = (['memUsed', 'memFree', 'memTotal'] as const).map((field) =>
    figures.get(field),
  );
  figures.delete('memFree');
  if (free && used && !total)
    figures.set(
      'memTotal',
      Column.from(rounds, (at) => used.get(at) + free.get(at)),
    );
  if (free && total && !used)
    figures.set(
      'memUsed',
      Column.from(rounds, (at) => Math.max(0, total.get(at) - free.get(at))),
    );
}

function inOrder(series: Series[]): { all: Series[]; renumbered: boolean } {
  const all = series.toSorted(
    (a, b) =>
      a.host.localeCompare(b.host, 'en', { numeric: true }) || Number(a.gpu.id) - Number(b.gpu.id),
  );
  const renumbered = new Set(all.map(({ gpu }) => gpu.id)).size < all.length;
  if (renumbered) all.forEach(({ gpu }, at) => (gpu.id = String(at)));
  return { all, renumbered };
}

function columnsOf(all: Series[], rounds: number): Map<MetricId, Column> {
  const columns = new Map<MetricId, Column>();
  for (const series of all) completeMemory(series, rounds);
  for (const [field, combine] of Object.entries(TOTALS)) {
    const parts = all.flatMap(({ figures }) => figures.get(field as keyof typeof TOTALS) ?? []);
    const totalAt = (at: number): number =>
      combine(parts.map((part) => part.get(at)).filter((value) => !Number.isNaN(value))) ?? NaN;
    const total = parts.length > 1 ? Column.from(rounds, totalAt) : parts[0];
    if (total) columns.set(`gpu.${field}` as MetricId, total);
  }
  for (const { gpu, figures } of all) {
    // Unknown, as under MIG, is still worth a place in the report.
    columns.set(`gpu.${gpu.id}.busy`, new Column());
    figures.forEach((column, field) => columns.set(`gpu.${gpu.id}.${field}` as MetricId, column));
  }
  return columns;
}

export function finishGpuLog({ format, gpus, clock, intervalMs, passedOver, notes }: GpuLog): Held {
  const ordered = clock && putInOrder(gpus, clock);
  const timeline = timelineOf(gpus.rounds, ordered, intervalMs);
  const { all, renumbered } = inOrder(gpus.series);
  const columns = columnsOf(all, gpus.rounds);
  return {
    history: {
      columns: [...columns.keys()],
      rows: columnTable([...columns.values()], timeline.intervals),
      events: [],
    },
    machine: { ...UNKNOWN_MACHINE, gpus: all.map(({ gpu }) => gpu) },
    health: HEALTH,
    contents: {
      times: timeline.known,
      readingMs: timeline.intervals.weightMs,
      log: { format, rows: gpus.rows, passedOver: passedOver.count },
      notes: [
        ...timeline.notes,
        ...passedOver.notes,
        ...notes,
        ...(renumbered ? [RENUMBERED] : []),
        UNSEEN,
      ],
    },
  };
}
