import type { TimeRange } from '../../shared/frame';
import type { Machine } from '../../shared/machine';
import type { Advice, Report } from '../../shared/report';
import type { Archive } from '../archive/archive';
import { reportOn } from '../report';
import {
  causeOf,
  costOf,
  flagsFor,
  pointerTo,
  remedyOf,
  sizeOf,
  startOf,
} from '../telling/episodes';
import { hardwareOf } from '../telling/hardware';
import {
  chooseAdvice,
  detailsOf,
  inBrief,
  rankJudgements,
  type Judgement,
} from '../telling/judgements';
import { peakMeters, timeMeters, type Meter } from '../telling/meters';
import {
  describeMarks,
  describePace,
  describeReading,
  endingOf,
  notMeasured,
  titleOf,
} from '../telling/sentences';
import { cellText, codeBlock, inlineText } from './markdown-text';

const LIGHTS = { none: '⚪', ok: '🟢', notice: '🟡', serious: '🔴' } as const;
const BAR_LENGTH = 10;
/** An issue holds 65,536 characters. */
const MOST_MARKS = 20;

/** Lines that belong together. Blank lines go between blocks. */
type Block = string[];

const list = (texts: string[]): Block => texts.map((text) => `- ${inlineText(text)}`);
const section = (title: string, body: Block): Block[] =>
  body.length > 0 ? [[`#### ${title}`], body] : [];

function judgement(judged: Judgement): Block[] {
  const { severity, headline, cause, evidence } = judged;
  return [
    [`### ${LIGHTS[severity]} ${inlineText(headline)}`],
    cause === 'unknown' ? [] : [`_${inlineText(detailsOf(judged))}_`],
    list(evidence.map(({ text }) => text)),
  ];
}

function steps(advice: Advice[]): Block {
  return advice.flatMap(({ text, fix }, index) => [
    `${index + 1}. ${inlineText(text)}`,
    ...(fix ? codeBlock(fix) : []).map((line) => `   ${line}`),
  ]);
}

function slowdowns(report: Report): Block[] {
  const pointer = pointerTo(report.episodes);
  const items = (report.episodes ?? []).flatMap((episode, index) => {
    const remedy = remedyOf(episode);
    const title = `${startOf(episode, report, 'UTC')} · ${sizeOf(episode)}`;
    const details = [
      ...list([costOf(episode), causeOf(episode), ...(remedy ? [`Try: ${remedy.text}`] : [])]),
      ...(remedy?.fix ? codeBlock(remedy.fix) : []).map((line) => `  ${line}`),
      `- See it alone: \`${flagsFor(episode, report)}\``,
    ];
    return [`${index + 1}. **${inlineText(title)}**`, ...details.map((line) => `   ${line}`)];
  });
  return pointer ? [[`### ${LIGHTS.notice} ${pointer}.`], items] : [];
}

function bar(share: number | null): string {
  if (share === null) return '';
  const filled = Math.round(Math.min(1, share) * BAR_LENGTH);
  return `\`${'█'.repeat(filled)}${'░'.repeat(BAR_LENGTH - filled)}\``;
}

function table([subject, figures]: [string, string], meters: Meter[]): Block {
  if (meters.length === 0) return [];
  return [
    `| ${subject} | | ${figures} |`,
    '| :-- | :-- | --: |',
    ...meters.map(
      ({ label, share, figure }) => `| ${cellText(label)} | ${bar(share)} | ${cellText(figure)} |`,
    ),
  ];
}

function folded(title: string, body: Block): Block[] {
  return body.length > 0 ? [[`<details><summary>${title}</summary>`], body, ['</details>']] : [];
}

function render(report: Report, machine: Machine): string {
  const { leading, others } = rankJudgements(report);
  const started = report.startedAt?.replace(/T(\d\d:\d\d).*/, ' $1 UTC');
  const ending = endingOf(report);
  const about = [titleOf(report), started].filter(Boolean).join(' · ');
  const blocks: Block[] = [
    [inlineText(about)],
    ending?.failed ? [`**${inlineText(ending.text)}**`] : [],
    ...leading.flatMap(judgement),
    ...slowdowns(report),
    ...section('Also', list(others.map((it) => `${LIGHTS[it.severity]} ${inBrief(it)}`))),
    ...section('What to try', steps(chooseAdvice(leading, others))),
    ...section('Where the time went', table(['State', 'Share'], timeMeters(report))),
    ...section('Peaks', table(['Resource', 'Peak'], peakMeters(report))),
    ...section('Pace', list(describePace(report))),
    ...section('Marks', list(describeMarks(report, MOST_MARKS, 'the JSON export'))),
    ...folded('Hardware', list(hardwareOf(machine, report).map((line) => line.join(': ')))),
    ...folded('What was not measured', list([...describeReading(report), ...notMeasured(report)])),
  ];
  const filled = blocks.filter((lines) => lines.length > 0);
  return `${filled.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

/** GitHub's flavour, to be pasted into an issue. */
export function markdownReport(archive: Archive, range: TimeRange): string {
  return render(reportOn(archive, range), archive.outline(range, 1).machine);
}
