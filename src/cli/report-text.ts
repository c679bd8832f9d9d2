import picocolors from 'picocolors';
import { format, formatDuration } from '../shared/format';
import { describeMetric, type MetricId } from '../shared/metrics';
import type { Report } from '../shared/report';
import { plainText } from './terminal';

const BAR_WIDTH = 24;
const LABEL_WIDTH = 25;
const COLUMN_WIDTH = 12;
const SEVERITY_COLOURS = { none: 'bold', ok: 'green', notice: 'yellow', serious: 'red' } as const;
const MACHINE_ROWS: [string, MetricId][] = [
  ['CPU', 'cpu.busy'],
  ['Memory', 'mem.used'],
  ['GPU', 'gpu.busy'],
  ['VRAM', 'gpu.memUsed'],
  ['Disk read', 'disk.read'],
  ['Disk write', 'disk.write'],
];
const JOB_ROWS: MetricId[] = [
  'job.cpu',
  'job.mem',
  'job.gpuBusy',
  'job.gpuMem',
  'job.read',
  'job.write',
];

export function renderReport(
  report: Report,
  terminal: NodeJS.WriteStream,
  { savedTo }: { savedTo?: string } = {},
): string {
  const { verdict, job, metrics } = report;
  const paint = picocolors.createColors(terminal.isTTY === true && terminal.hasColors());
  const columns = (label: string, cells: string[]): string =>
    (
      label.padEnd(LABEL_WIDTH) + cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join('')
    ).trimEnd();

  function table(title: string, rows: [string, MetricId][]): string[] {
    const lines = rows.flatMap(([label, id]) => {
      const { unit, limit } = describeMetric(id);
      const summary = metrics[id];
      if (!summary) return [];
      const ceiling = limit ? [metrics[limit]?.max ?? null] : [];
      return columns(
        `  ${label}`,
        [summary.mean, summary.max, ...ceiling].map((value) => format(value, unit)),
      );
    });
    return lines.length > 0 ? [paint.dim(columns(title, ['mean', 'peak', 'limit'])), ...lines] : [];
  }

  const list = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [paint.dim(title), ...lines.map((line) => `  ${plainText(line)}`)] : [];

  const timeUses = Object.entries(metrics)
    .flatMap(([id, { mean }]) =>
      id.startsWith('job.time.') && mean !== null && mean >= 0.5
        ? { id: id as MetricId, mean }
        : [],
    )
    .sort((a, b) => b.mean - a.mean)
    .map(({ id, mean }) => {
      const bar = '█'.repeat(Math.round((mean / 100) * BAR_WIDTH));
      return `${describeMetric(id).label.padEnd(LABEL_WIDTH)}${format(mean, 'percent').padStart(4)} ${bar}`;
    });
  const missing = Object.entries(report.collectors).flatMap(([id, { state, reason }]) =>
    // Features that a machine simply lacks are no news, except for the GPU.
    reason && state !== 'starting' && (state !== 'unsupported' || id === 'gpu') ? reason : [],
  );
  const subject = job ? `${job.name} (PID ${job.pid})` : 'no job';
  const title = [report.machine.hostname, subject, formatDuration(report.durationSeconds * 1000)]
    .filter(Boolean)
    .join(' · ');

  const sections = [
    [paint.dim(plainText(title))],
    [
      paint.bold(paint[SEVERITY_COLOURS[verdict.severity]](plainText(verdict.headline))),
      paint.dim(`${verdict.cause}, ${verdict.confidence} confidence`),
    ],
    list(
      'Evidence',
      verdict.evidence.map(({ text }) => text),
    ),
    list(
      'What to try',
      verdict.advice.map(({ text }) => text),
    ),
    job ? list('Where the time went', timeUses) : [],
    job
      ? table(
          'Job',
          JOB_ROWS.map((id) => [describeMetric(id).label, id]),
        )
      : [],
    table('Machine', MACHINE_ROWS),
    list('Not measured', missing),
    list('Saved to', savedTo ? [savedTo] : []),
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
