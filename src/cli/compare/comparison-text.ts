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
    ...page.headline(headline, colour),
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
    text:
      Object.keys(timeShares).length > 0
        ? asPercent(timeShares[id] ?? 0).padStart(4)
        : UNKNOWN_FIGURE.padStart(4),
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

const heading = ({ paint }: Page, titles: string[]): Cell[] =>
  titles.map((text) => ({ text, style: paint.bold }));

/** The first layout that fits, or else each row as prose. */
function drawFitting(page: Page, rows: Cell[][], layouts: Cell[][][]): string[] {
  if (rows.length === 0) return [];
  const { paint, width } = page;
  const fitting = layouts.find((layout) => tableWidth(layout) <= width);
  if (fitting) return drawTable(fitting);
  return rows.flatMap((row) => {
    const [label, before, after, change, interval] = row.map(({ text }) => text.trim());
    const rest = `${change ? `, ${change}` : ''}${interval ? ` (${interval})` : ''}`;
    return [
      paint.bold(label),
      ...page.paragraph(`${before} → ${after}${rest}`, { width, marker: '  ' }),
    ];
  });
}

function drawMeasures(page: Page, comparison: Comparison): string[] {
  const rows = measureRows(page, comparison);
  const head = (...last: string[]): Cell[] => heading(page, ['', 'Before', 'After', ...last]);
  if (!rows.some(([, , , , interval]) => interval?.text))
    return drawFitting(page, rows, [[head('Change'), ...rows]]);
  const blank = { text: '' };
  const stacked = rows.flatMap((row) => [
    row.slice(0, 4),
    ...(row[4]?.text ? [[blank, blank, blank, row[4]]] : []),
  ]);
  return drawFitting(page, rows, [
    [head('Change', '95% interval'), ...rows],
    [head('Change, 95% interval'), ...stacked],
  ]);
}

function drawTime(page: Page, comparison: Comparison): string[] {
  const rows = timeRows(comparison);
  return drawFitting(page, rows, [
    [heading(page, ['Where the time went', 'Before', 'After']), ...rows],
  ]);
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
    drawMeasures(page, comparison),
    drawTime(page, comparison),
    [...verdict('Before', comparison.before), ...verdict('After', comparison.after)],
    page.section(
      'Notes',
      comparison.notes.flatMap((note) => page.paragraph(note, { marker: '- ' })),
    ),
    drawGate(page, comparison),
  ]);
}
