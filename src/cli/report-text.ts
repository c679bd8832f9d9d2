import { format, formatDuration } from '../shared/format';
import type { Report } from '../shared/report';
import { drawAdvice, drawFindings, drawJudgement } from './report/judgements';
import { drawMeters, peakMeters, timeMeters } from './report/meters';
import { Page, type Terminal } from './report/page';
import { plainText } from './terminal';

function drawTitle(page: Page, { job, machine, durationSeconds }: Report): string[] {
  const subject = job ? `${job.name} (PID ${job.pid})` : 'no job';
  const parts = ['Stallwatch', subject, formatDuration(durationSeconds * 1000), machine.hostname];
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
    page.section('Try', drawAdvice(page, leading, others)),
    [
      ...page.section('Missing', paragraphs(notMeasured(report), page.paint.dim)),
      ...page.section('Saved', savedTo ? [plainText(savedTo)] : []),
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
