import {
  formatChange,
  formatChangeInterval,
  formatEstimate,
  judgeChange,
  MEASURE_LOOKS,
  nameBasis,
} from '../../core/compare/wording';
import { asPercent } from '../../core/diagnosis/wording';
import { MEASURES, type Comparison, type Side } from '../../shared/comparison';
import { UNKNOWN_FIGURE } from '../../shared/format';
import { describeMetric, type MetricId } from '../../shared/metrics';
import { Page, type Terminal } from '../report/page';
import { joinBlocks } from '../terminal';
import { drawTable, tableWidth, type Cell } from './table';

const LEAST_TIME_SHARE = 0.02;
const COLOURS = {
  faster: 'green',
  better: 'green',
  slower: 'red',
  worse: 'red',
  'within-noise': 'reset',
  unknown: 'reset',
} as const;

function drawHeadline(page: Page, { headline, outcome, basis, measures }: Comparison): string[] {
  const { paint, width } = page;
  const colour = paint[COLOURS[outcome]];
  const interval = basis && formatChangeInterval(basis, measures[basis].ratio);
  const ground =
    basis && `By ${nameBasis(basis)}${interval && `: ${interval}, with 95% confidence`}.`;
  return [
    ...page.paragraph(headline, {
      width,
      marker: `${colour('●')} `,
      indent: 2,
      style: (line) => colour(paint.bold(line)),
    }),
    ...(ground ? page.paragraph(ground, { width, marker: '  ', style: paint.dim }) : []),
  ];
}

/** A label, before, after, the change and its interval. */
function measureRows({ paint }: Page, { measures }: Comparison): Cell[][] {
  return MEASURES.flatMap((measure) => {
    const { before, after, ratio } = measures[measure];
    if (!before && !after) return [];
    const judgement = judgeChange(measure, ratio);
    return [
      [
        { text: MEASURE_LOOKS[measure].label },
        { text: formatEstimate(measure, before) },
        { text: formatEstimate(measure, after) },
        {
          text: formatChange(measure, ratio),
          style: paint[judgement === 'within-noise' ? 'dim' : COLOURS[judgement]],
        },
        { text: formatChangeInterval(measure, ratio), style: paint.dim },
      ],
    ];
  });
}

function timeRows({ before, after }: Comparison): Cell[][] {
  const most = (id: string): number =>
    Math.max(before.timeShares[id] ?? 0, after.timeShares[id] ?? 0);
  const cell = ({ timeShares }: Side, id: string): Cell => ({
    text: Object.keys(timeShares).length > 0 ? asPercent(timeShares[id] ?? 0) : UNKNOWN_FIGURE,
  });
  return Object.keys({ ...before.timeShares, ...after.timeShares })
    .filter((id) => most(id) >= LEAST_TIME_SHARE)
    .sort((a, b) => most(b) - most(a))
    .map((id) => [
      { text: describeMetric(id as MetricId).label },
      cell(before, id),
      cell(after, id),
    ]);
}

/** Where the columns do not fit, intervals go under their change, and then each row becomes prose. */
function drawFigures(page: Page, comparison: Comparison): string[] {
  const { paint, width } = page;
  const [measures, times] = [measureRows(page, comparison), timeRows(comparison)];
  if (measures.length + times.length === 0) return [];
  const hasSpread = measures.some(([, , , , interval]) => interval?.text);
  const head = ['', 'Before', 'After', 'Change', ...(hasSpread ? ['95% interval'] : [])].map(
    (text) => ({ text, style: paint.bold }),
  );
  const below =
    times.length > 0 ? [[], [{ text: 'Where the time went', style: paint.bold }], ...times] : [];
  const blank = { text: '' };
  const stacked = measures.flatMap((row) => [
    row.slice(0, 4),
    ...(row[4]?.text ? [[blank, blank, blank, row[4]]] : []),
  ]);
  const fitting = [
    [head, ...measures, ...below],
    [head.slice(0, 4), ...stacked, ...below],
  ].find((rows) => tableWidth(rows) <= width);
  if (fitting) return drawTable(fitting);

  return [...measures, ...times].flatMap((row) => {
    const [label, before, after, change, interval] = row.map(({ text }) => text);
    const rest = `${change ? `, ${change}` : ''}${interval ? ` (${interval})` : ''}`;
    return [
      paint.bold(label),
      ...page.paragraph(`${before} → ${after}${rest}`, { width, marker: '  ' }),
    ];
  });
}

function drawGate(page: Page, { gate }: Comparison): string[] {
  // A refusal is the command's error, and goes to stderr.
  if (!gate || gate.regressed === null) return [];
  const style = page.paint[gate.regressed ? 'red' : 'green'];
  return page.section(gate.regressed ? 'Failed' : 'Passed', page.paragraph(gate.reason, { style }));
}

export function renderComparison(comparison: Comparison, terminal: Terminal): string {
  const page = new Page(terminal);
  const verdict = (title: string, side: Side): string[] =>
    page.section(title, side.verdict ? page.paragraph(side.verdict.headline) : []);
  return joinBlocks([
    drawHeadline(page, comparison),
    drawFigures(page, comparison),
    [...verdict('Before', comparison.before), ...verdict('After', comparison.after)],
    page.section(
      'Notes',
      comparison.notes.flatMap((note) => page.paragraph(note, { marker: '- ' })),
    ),
    drawGate(page, comparison),
  ]);
}
