import { chooseAdvice, detailsOf, inBrief, type Judgement } from '../../core/telling/judgements';
import type { Finding } from '../../shared/report';
import { plainText } from '../terminal';
import type { Page } from './page';

const COLOURS = { none: 'reset', ok: 'green', notice: 'yellow', serious: 'red' } as const;
const MOST_EVIDENCE = 4;
const MOST_FINDINGS = 4;

/** A headline with its evidence. */
export function drawJudgement(page: Page, judgement: Judgement): string[] {
  const { paint, width } = page;
  const { cause, severity, headline, evidence } = judgement;
  const colour = paint[COLOURS[severity]];
  return [
    ...page.headline(headline, colour),
    ...(cause === 'unknown'
      ? []
      : page.paragraph(detailsOf(judgement), { width, marker: '  ', style: paint.dim })),
    ...evidence
      .slice(0, MOST_EVIDENCE)
      .flatMap(({ text }) => page.paragraph(text, { width, marker: '  - ' })),
  ];
}

export function drawFindings(page: Page, findings: Finding[]): string[] {
  const lines = findings.slice(0, MOST_FINDINGS).flatMap((finding) => {
    const marker = `${page.paint[COLOURS[finding.severity]]('●')} `;
    return page.paragraph(inBrief(finding), { marker, indent: 2 });
  });
  const more = findings.length - MOST_FINDINGS;
  return more > 0 ? [...lines, page.paint.dim(`  and ${more} more: see --json`)] : lines;
}

/** Neither wrapped nor marked, so that it can be copied as it stands. */
export function drawFix(page: Page, fix: string | undefined): string[] {
  return (fix?.split('\n') ?? []).map((line) => `     ${page.paint.cyan(plainText(line))}`);
}

export function drawAdvice(page: Page, leading: Judgement[], others: Finding[]): string[] {
  const chosen = chooseAdvice(leading, others);
  return chosen.flatMap(({ text, fix }, index) => [
    ...page.paragraph(text, { marker: chosen.length > 1 ? `${index + 1}. ` : '' }),
    ...drawFix(page, fix),
  ]);
}
