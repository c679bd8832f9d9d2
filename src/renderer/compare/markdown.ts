import {
  formatChange,
  formatChangeInterval,
  formatEstimate,
  judgeChange,
  MEASURE_LOOKS,
  nameBasis,
} from '../../core/compare/wording';
import { inlineText } from '../../core/export/markdown-text';
import type { User } from '../../core/privacy/people';
import { Scrubber } from '../../core/privacy/scrub';
import type { Comparison } from '../../shared/comparison';
import { rankWaits } from '../charts/waits';
import { SIDE_IDS, SIDE_LABELS, type SideId } from './sides';
import { certaintyOf, measuresIn, percentsOf } from './summary';

function table(comparison: Comparison): string[] {
  const rows = measuresIn(comparison).map((measure) => {
    const { before, after, ratio } = comparison.measures[measure];
    const noise = judgeChange(measure, ratio) === 'within-noise' ? ', within the noise' : '';
    return [
      MEASURE_LOOKS[measure].label,
      formatEstimate(measure, before),
      formatEstimate(measure, after),
      formatChange(measure, ratio) + noise,
      formatChangeInterval(measure, ratio),
    ];
  });
  if (rows.length === 0) return [];
  const head = ['Mean ± deviation', 'Before', 'After', 'Change', '95% interval'];
  const alignment = [':--', '--:', '--:', ':--', ':--'];
  return [head, alignment, ...rows].map((cells) => `| ${cells.join(' | ')} |`);
}

/** GitHub's flavour, to be pasted into a pull request. It names nobody. */
export function comparisonMarkdown(comparison: Comparison, user: User): string {
  const { headline, basis, notes } = comparison;
  const verdicts = SIDE_IDS.flatMap((side) => comparison[side].verdict?.headline ?? []);
  const scrubber = new Scrubber(user, [], [...verdicts, ...notes]);
  const safe = (text: string) => inlineText(scrubber.text(text));
  function causes(side: SideId): string[] {
    const { verdict, timeShares } = comparison[side];
    if (!verdict) return [];
    const shares = rankWaits(percentsOf(timeShares)).map((it) => `${it.label} ${it.percent}%`);
    const time = shares.length > 0 ? ` _${shares.join(' · ')}_` : '';
    return [`**${SIDE_LABELS[side]}:** ${safe(verdict.headline)}${time}`];
  }
  const blocks = [
    [`### ${safe(headline)}`],
    basis ? [safe(`By ${nameBasis(basis)}. ${certaintyOf(comparison) ?? ''}`)] : [],
    table(comparison),
    ...SIDE_IDS.map(causes),
    notes.map((note) => `- ${safe(note)}`),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}
