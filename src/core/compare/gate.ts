import type { Comparison } from '../../shared/comparison';
import { counted } from '../diagnosis/wording';
import { counting, SIDES, type Sides, type Trial } from './trials';
import { capitalised, formatChange, formatFactor, nameBasis } from './wording';

type Gate = NonNullable<Comparison['gate']>;

const REPEAT = 'Record each side with stallwatch run --repeat 5.';

/** A gate that judged only the runs that went well would pass a job that crashes every other time. */
function refusalOf(trials: Trial[], side: string): string | null {
  const failed = trials.find(({ standing }) => standing === 'failed');
  if (failed)
    return `Cannot judge ${failed.name} (${side}): ${failed.excluded}. Record that side again, with runs that all succeed.`;
  const unproven = trials.find(({ source }) => source.exit?.code !== 0);
  if (unproven)
    return `Cannot judge ${unproven.name} (${side}): it does not show that its job succeeded. ${REPEAT}`;
  const { length } = counting(trials);
  if (length >= 2) return null;
  return `Too few runs: the ${side} side has ${counted(length, 'run')}, and noise cannot be told from fewer than 2. ${REPEAT}`;
}

export function gateOf(
  {
    basis,
    measures,
    speedup,
    outcome,
  }: Pick<Comparison, 'basis' | 'measures' | 'speedup' | 'outcome'>,
  sides: Sides<Trial[]>,
  allowedSlowdown: number,
): Gate {
  const refusal = SIDES.map((side) => refusalOf(sides[side], side)).find(Boolean);
  if (refusal || !basis || !speedup?.interval) {
    const reason = refusal ?? `The sides share neither steps nor wall time. ${REPEAT}`;
    return { allowedSlowdown, regressed: null, reason };
  }

  const limit = 1 + allowedSlowdown;
  const allowance = `the ${Number((allowedSlowdown * 100).toPrecision(6))}% allowed`;
  const change = `${capitalised(formatChange(basis, measures[basis].ratio))} by ${nameBasis(basis)}`;
  const exceeds = 1 / speedup.mean > limit;
  if (exceeds && outcome === 'slower')
    return {
      allowedSlowdown,
      regressed: true,
      reason: `${change}, beyond both ${allowance} and the noise.`,
    };

  const isAllowed = !exceeds && speedup.mean < 1;
  const isNoise = outcome === 'within-noise' && speedup.mean !== 1;
  const within = isAllowed ? `, within ${allowance}` : isNoise ? ', but within the noise' : '';
  const worst = 1 / speedup.interval.low;
  const doubt =
    worst > limit ? ` It may be up to ${formatFactor(worst)} slower: more runs would tell.` : '';
  const aside = sides.after.some(({ standing }) => standing === 'straggler')
    ? ' That leaves out one far slower run: more runs would tell whether it recurs.'
    : '';
  return { allowedSlowdown, regressed: false, reason: `${change}${within}.${aside || doubt}` };
}
