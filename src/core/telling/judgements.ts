import { formatDuration } from '../../shared/format';
import type { Advice, Finding, Report, Verdict } from '../../shared/report';
import { asFactor } from '../diagnosis/wording';

const MOST_ADVICE = 4;

export type Judgement = Verdict | Finding;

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

/** Those that are told in full, and those that get a line. */
export function rankJudgements({ verdict, findings }: Report): {
  leading: Judgement[];
  others: Finding[];
} {
  const deaths = findings.filter(({ cause }) => cause === 'oom-killed');
  const others = findings.filter(({ cause }) => cause !== 'oom-killed' && cause !== verdict.cause);
  // Beside a death, a verdict of "cannot tell" is noise.
  const leading = deaths.length > 0 && verdict.cause === 'unknown' ? deaths : [...deaths, verdict];
  return { leading, others };
}

export function detailsOf(judgement: Judgement): string {
  const { cause, confidence } = judgement;
  return [cause, `${confidence} confidence`, ...figuresOf(judgement)].join(' · ');
}

export function inBrief(finding: Finding): string {
  const figures = figuresOf(finding).join('; ');
  return figures ? `${finding.headline.replace(/\.$/, '')} (${figures}).` : finding.headline;
}

/** Other findings get their first advice only, and name their cause, since it may say just "it". */
export function chooseAdvice(leading: Judgement[], others: Finding[]): Advice[] {
  const main = leading.flatMap(({ advice }) => advice.slice(0, leading.length > 1 ? 2 : 3));
  const further = others.flatMap(({ cause, advice: [first] }): Advice[] =>
    first && !main.some(({ text }) => text === first.text)
      ? [{ ...first, text: `For ${cause}: ${first.text}` }]
      : [],
  );
  return [...main, ...further].slice(0, MOST_ADVICE);
}
