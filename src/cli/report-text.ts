import { counted } from '../core/diagnosis/wording';
import { UNNAMED_GPU } from '../core/import/imported';
import { format, formatDuration } from '../shared/format';
import type { Report } from '../shared/report';
import { drawAdvice, drawFindings, drawJudgement } from './report/judgements';
import { drawMeters, peakMeters, timeMeters } from './report/meters';
import { Page, type Terminal } from './report/page';
import { plainText } from './terminal';

const MOST_MARKS = 8;

function nameHardware({ gpus }: Report['machine']): string {
  const [name, ...otherNames] = new Set(gpus.map((gpu) => gpu.name));
  if (!name || otherNames.length > 0 || name === UNNAMED_GPU)
    return gpus.length > 0 ? counted(gpus.length, 'GPU') : '';
  return gpus.length > 1 ? `${gpus.length} × ${name}` : name;
}

function drawTitle(page: Page, { job, machine, durationSeconds, source }: Report): string[] {
  const { title, run, log } = source ?? {};
  const parts = [
    'Stallwatch',
    title,
    run && `Run ${run.number} of ${run.of}`,
    job ? `${job.name} (PID ${job.pid})` : log ? nameHardware(machine) : 'no job',
    durationSeconds === null ? 'length unknown' : formatDuration(durationSeconds * 1000),
    machine.hostname,
  ];
  const { width, paint } = page;
  return page.paragraph(parts.filter(Boolean).join(' · '), { width, style: paint.dim });
}

function drawEnding(page: Page, { exit }: Report): string[] {
  if (!exit) return [];
  const { width, paint } = page;
  const failure = exit.signal
    ? `The job was killed by ${exit.signal}.`
    : exit.code && `The job failed with exit code ${exit.code}.`;
  if (failure) return page.paragraph(failure, { width, style: paint.red });
  return [paint.dim(exit.code === 0 ? 'The job finished.' : 'The job ended.')];
}

function describeSteps({ count, perSecond, seconds }: NonNullable<Report['steps']>): string {
  const rate =
    perSecond > 0 && perSecond < 0.1
      ? `one every ${formatDuration(1000 / perSecond)}`
      : `${format(perSecond, 'count')} a second`;
  const pace = `${format(count, 'count')} ${count === 1 ? 'step' : 'steps'}, ${rate}`;
  if (!seconds) return pace;
  const spread = seconds.deviation === null ? '' : ` ± ${asStepTime(seconds.deviation)}`;
  return `${pace} · ${asStepTime(seconds.mean)}${spread} each, slowest ${asStepTime(seconds.slowest)}`;
}

function describePace({ steps, phases }: Report): string[] {
  const startUp = phases.find(({ kind }) => kind === 'start-up');
  return [
    ...(steps ? [describeSteps(steps)] : []),
    ...(startUp ? [`Start-up took ${formatDuration(startUp.to - startUp.from)}`] : []),
  ];
}

function asStepTime(seconds: number): string {
  return seconds < 0.01 ? format(seconds * 1000, 'milliseconds') : formatDuration(seconds * 1000);
}

function describeMarks({ marks = [], startedAt, verdict, source }: Report): string[] {
  const start = startedAt === null ? (verdict.range?.from ?? 0) : Date.parse(startedAt);
  const listed = marks
    .slice(0, MOST_MARKS)
    .map(({ time, text }) =>
      source?.times === 'order' ? text : `At ${formatDuration(Math.max(0, time - start))}: ${text}`,
    );
  const more = marks.length - MOST_MARKS;
  return more > 0 ? [...listed, `and ${more} more: see --json`] : listed;
}

function describeReading({ source }: Report): string[] {
  const { log, notes = [] } = source ?? {};
  if (!log) return notes;
  const rows = `${format(log.rows, 'count')} ${log.rows === 1 ? 'row' : 'rows'}`;
  return [`${rows} of ${log.format}.`, ...notes];
}

function notMeasured({ collectors, exit, steps }: Report): string[] {
  const reasons = Object.entries(collectors).flatMap(([id, { state, reason }]) =>
    // Features that a machine simply lacks are no news, except for the GPU.
    reason && state !== 'starting' && (state !== 'unsupported' || id === 'gpu') ? reason : [],
  );
  // Only the job's parent learns its exit code, and only it sees the output.
  const sawNoSteps = !steps && exit?.code === 0;
  return [
    ...new Set(reasons),
    ...(sawNoSteps ? ['No step counter was seen in the output. Try --step-pattern.'] : []),
  ];
}

export function renderReport(
  report: Report,
  terminal: Terminal,
  { savedTo }: { savedTo?: string } = {},
): string {
  const page = new Page(terminal);
  const { verdict, findings } = report;
  const deaths = findings.filter(({ cause }) => cause === 'oom-killed');
  const others = findings.filter(({ cause }) => cause !== 'oom-killed' && cause !== verdict.cause);
  // Beside a death, a verdict of "cannot tell" is noise.
  const leading = deaths.length > 0 && verdict.cause === 'unknown' ? deaths : [...deaths, verdict];
  const [time = [], peaks = []] = drawMeters(page, [timeMeters(report), peakMeters(report)]);
  const paragraphs = (texts: string[], style?: (text: string) => string): string[] =>
    texts.flatMap((text) => page.paragraph(text, { style }));

  const blocks = [
    [...drawTitle(page, report), ...drawEnding(page, report)],
    ...leading.map((judgement) => drawJudgement(page, judgement)),
    page.section('Also', drawFindings(page, others)),
    page.section('Time', time),
    page.section('Peaks', peaks),
    page.section('Pace', paragraphs(describePace(report))),
    page.section('Marks', paragraphs(describeMarks(report))),
    page.section('Try', drawAdvice(page, leading, others)),
    [
      ...page.section('Read', paragraphs(describeReading(report), page.paint.dim)),
      ...page.section('Missing', paragraphs(notMeasured(report), page.paint.dim)),
      ...page.section('Saved', savedTo ? [plainText(savedTo)] : []),
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
