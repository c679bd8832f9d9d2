import { asFactor } from '../../core/diagnosis/wording';
import { formatDuration } from '../../shared/format';
import type { Advice, Finding, Verdict } from '../../shared/report';
import { plainText } from '../terminal';
import type { Page } from './page';

const COLOURS = { none: 'reset', ok: 'green', notice: 'yellow', serious: 'red' } as const;
const MOST_EVIDENCE = 4;
const MOST_FINDINGS = 4;
const MOST_ADVICE = 4;

type Judgement = Verdict | Finding;

const asDuration = (seconds: number): string => formatDuration(seconds * 1000);

/** The figures that its headline does not already give. */
function figuresOf(judgement: Judgement): string[] {
  const { headline, speedup, recurrence } = judgement;
  const eta = 'etaSeconds' in judgement ? judgement.etaSeconds : null;
  const figures: string[] = [];
  if (eta !== null && !headline.includes(asDuration(eta))) {
    figures.push(`about ${asDuration(eta)} left`);
  }
  if (recurrence && !/\bevery\b/i.test(headline)) {
    figures.push(
      `${asDuration(recurrence.gapSeconds)} every ${asDuration(recurrence.periodSeconds)}`,
    );
  }
  if (speedup && !headline.includes(asFactor(speedup))) {
    figures.push(`${asFactor(speedup)} faster if fixed`);
  }
  return figures;
}

/** A headline with its evidence. */
export function drawJudgement(page: Page, judgement: Judgement): string[] {
  const { paint, width } = page;
  const { cause, confidence, severity, headline, evidence } = judgement;
  const colour = paint[COLOURS[severity]];
  const details = [cause, `${confidence} confidence`, ...figuresOf(judgement)].join(' · ');
  return [
    ...page.paragraph(headline, {
      width,
      marker: `${colour('●')} `,
      indent: 2,
      style: (line) => colour(paint.bold(line)),
    }),
    ...(cause === 'unknown'
      ? []
      : page.paragraph(details, { width, marker: '  ', style: paint.dim })),
    ...evidence
      .slice(0, MOST_EVIDENCE)
      .flatMap(({ text }) => page.paragraph(text, { width, marker: '  - ' })),
  ];
}

export function drawFindings(page: Page, findings: Finding[]): string[] {
  const lines = findings.slice(0, MOST_FINDINGS).flatMap((finding) => {
    const figures = figuresOf(finding).join('; ');
    const text = figures
      ? `${finding.headline.replace(/\.$/, '')} (${figures}).`
      : finding.headline;
    const marker = `${page.paint[COLOURS[finding.severity]]('●')} `;
    return page.paragraph(text, { marker, indent: 2 });
  });
  const more = findings.length - MOST_FINDINGS;
  return more > 0 ? [...lines, page.paint.dim(`  and ${more} more: see --json`)] : lines;
}

/** Other findings get their first advice only, and name their cause, since it may say just "it". */
export function drawAdvice(page: Page, leading: Judgement[], others: Finding[]): string[] {
  const main = leading.flatMap(({ advice }) => advice.slice(0, leading.length > 1 ? 2 : 3));
  const further = others.flatMap(({ cause, advice: [first] }): Advice[] =>
    first && !main.some(({ text }) => text === first.text)
      ? [{ ...first, text: `For ${cause}: ${first.text}` }]
      : [],
  );
  const chosen = [...main, ...further].slice(0, MOST_ADVICE);
  return chosen.flatMap(({ text, fix }, index) => [
    ...page.paragraph(text, { marker: chosen.length > 1 ? `${index + 1}. ` : '' }),
    // Neither wrapped nor marked, so that it can be copied as it stands.
    ...(fix?.split('\n') ?? []).map((line) => `     ${page.paint.cyan(plainText(line))}`),
  ]);
}
