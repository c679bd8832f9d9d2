import { htmlEscape } from 'escape-goat';
import { headingOf, type Overview } from '../../core/snapshot/overview';
import { hardwareOf } from '../../core/telling/hardware';
import {
  chooseAdvice,
  detailsOf,
  inBrief,
  rankJudgements,
  type Judgement,
} from '../../core/telling/judgements';
import { peakMeters, timeMeters, type Meter } from '../../core/telling/meters';
import {
  describeMarks,
  describePace,
  describeReading,
  endingOf,
  notMeasured,
  titleOf,
} from '../../core/telling/sentences';
import type { Advice } from '../../shared/report';

const MOST_MARKS = 20;

const items = (texts: string[]): string =>
  texts.map((text) => htmlEscape`<li>${text}</li>`).join('');
const list = (texts: string[]): string => (texts.length > 0 ? `<ul>${items(texts)}</ul>` : '');
const section = (title: string, body: string): string => body && `<h2>${title}</h2>\n${body}`;
const meters = (all: Meter[]): string =>
  list(all.map(({ label, figure }) => `${label}: ${figure.trim()}`));

function judgement(judged: Judgement): string {
  const { severity, headline, cause, evidence } = judged;
  return [
    htmlEscape`<section data-severity="${severity}"><h2>${headline}</h2>`,
    cause === 'unknown' ? '' : htmlEscape`<p>${detailsOf(judged)}</p>`,
    list(evidence.map(({ text }) => text)),
    '</section>',
  ].join('');
}

function steps(advice: Advice[]): string {
  const each = advice.map(
    ({ text, fix }) => `<li>${htmlEscape(text)}${fix ? htmlEscape`<pre>${fix}</pre>` : ''}</li>`,
  );
  return each.length > 0 ? `<ol>${each.join('')}</ol>` : '';
}

/** The report as plain HTML, for where neither scripts nor styles may run. */
export function summaryOf(overview: Overview): string {
  const { report, machine } = overview;
  const { leading, others } = rankJudgements(report);
  const { source, startedAt } = report;
  const about = [
    titleOf({ ...report, source: source && { ...source, title: null } }),
    startedAt && new Date(startedAt).toUTCString(),
    endingOf(report)?.text,
  ];
  return [
    htmlEscape`<h1>${headingOf(overview)}</h1>\n<p>${about.filter(Boolean).join(' · ')}</p>`,
    ...leading.map(judgement),
    section('Also', list(others.map(inBrief))),
    section('What to try', steps(chooseAdvice(leading, others))),
    section('Where the time went', meters(timeMeters(report))),
    section('Peaks', meters(peakMeters(report))),
    section('Pace', list(describePace(report))),
    section('Marks', list(describeMarks(report, MOST_MARKS, 'the charts'))),
    section('Hardware', list(hardwareOf(machine, report).map((line) => line.join(': ')))),
    section('What was not measured', list([...describeReading(report), ...notMeasured(report)])),
    '<p>For the charts, open this file in a current browser with JavaScript on.</p>',
  ]
    .filter(Boolean)
    .join('\n');
}
