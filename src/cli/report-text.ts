import { rankJudgements } from '../core/telling/judgements';
import { peakMeters, timeMeters } from '../core/telling/meters';
import {
  describeMarks,
  describePace,
  describeReading,
  endingOf,
  notMeasured,
  titleOf,
} from '../core/telling/sentences';
import type { Report } from '../shared/report';
import { drawEpisodes, drawPointer } from './report/episodes';
import { drawAdvice, drawFindings, drawJudgement } from './report/judgements';
import { drawMeters } from './report/meters';
import { Page, type Terminal } from './report/page';
import { joinBlocks, plainText } from './terminal';

const MOST_MARKS = 8;

function drawTitle(page: Page, report: Report): string[] {
  const { width, paint } = page;
  return page.paragraph(titleOf(report), { width, style: paint.dim });
}

function drawEnding(page: Page, report: Report): string[] {
  const ending = endingOf(report);
  const { width, paint } = page;
  if (!ending) return [];
  return page.paragraph(ending.text, { width, style: ending.failed ? paint.red : paint.dim });
}

export function renderReport(
  report: Report,
  terminal: Terminal,
  { savedTo }: { savedTo?: string } = {},
): string {
  const page = new Page(terminal);
  const { leading, others } = rankJudgements(report);
  const [time = [], peaks = []] = drawMeters(page, [timeMeters(report), peakMeters(report)]);
  const paragraphs = (texts: string[], style?: (text: string) => string): string[] =>
    texts.flatMap((text) => page.paragraph(text, { style }));

  const blocks = [
    [...drawTitle(page, report), ...drawEnding(page, report)],
    ...leading.map((judgement) => drawJudgement(page, judgement)),
    drawPointer(page, report),
    page.section('Slowed', drawEpisodes(page, report)),
    page.section('Also', drawFindings(page, others)),
    page.section('Time', time),
    page.section('Peaks', peaks),
    page.section('Pace', paragraphs(describePace(report))),
    page.section('Marks', paragraphs(describeMarks(report, MOST_MARKS, '--json'))),
    page.section('Try', drawAdvice(page, leading, others)),
    [
      ...page.section('Read', paragraphs(describeReading(report), page.paint.dim)),
      ...page.section('Missing', paragraphs(notMeasured(report), page.paint.dim)),
      ...page.section('Saved', savedTo ? [plainText(savedTo)] : []),
    ],
  ];
  return joinBlocks(blocks);
}
