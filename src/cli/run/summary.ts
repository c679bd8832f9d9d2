import { estimateOf } from '../../core/compare/statistics';
import { formatEstimate, MEASURE_LOOKS } from '../../core/compare/wording';
import { counted } from '../../core/diagnosis/wording';
import { MEASURES } from '../../shared/comparison';
import { drawTable } from '../compare/table';
import { Page, type Terminal } from '../report/page';
import { joinBlocks, plainText } from '../terminal';
import type { Series } from './series';

/** The end of a series' report. */
export function renderRuns({ runs, planned, savedTo }: Series, terminal: Terminal): string {
  const page = new Page(terminal);
  const good = runs.filter(({ excluded }) => !excluded);
  const rows = MEASURES.flatMap((measure) => {
    const values = good.flatMap(({ figures }) => figures[measure] ?? []);
    if (values.length === 0) return [];
    return [
      [
        { text: MEASURE_LOOKS[measure].label },
        { text: formatEstimate(measure, estimateOf(values)) },
      ],
    ];
  });
  const tally =
    good.length === planned ? counted(planned, 'run') : `${good.length} of ${planned} runs`;
  const caption = `${good.length > 1 ? `Mean ± standard deviation of ${tally}` : `${tally} succeeded`}. The report above is of run ${runs.length}.`;
  return joinBlocks([
    page.section('Runs', [
      ...drawTable(rows),
      ...page.paragraph(caption, { style: page.paint.dim }),
    ]),
    page.section('Saved', savedTo ? [plainText(savedTo)] : []),
  ]);
}
