import { format, formatDuration } from '../../shared/format';
import type { Advice, Episode, Report } from '../../shared/report';
import { MOST_EPISODES } from '../diagnosis/episodes/episodes';
import { asPercent } from '../diagnosis/wording';

const asRate = (perSecond: number): string =>
  perSecond >= 0.1 ? format(perSecond, 'count') : String(Number(perSecond.toPrecision(2)));

const FIGURES: Record<Episode['measure'], (episode: Episode) => string> = {
  steps: ({ during, usual }) => `${asRate(during)} steps a second, usually ${asRate(usual)}`,
  waiting: ({ during, usual }) =>
    `waiting ${format(during, 'percent')} of the time, usually ${format(usual, 'percent')}`,
  'gpu-busy': ({ during, usual }) =>
    `GPU ${format(during, 'percent')} busy, usually ${format(usual, 'percent')}`,
};

/** Seconds are noise beside many minutes. */
function roughly(ms: number): string {
  return formatDuration(ms < 600_000 ? Math.round(ms / 1000) * 1000 : Math.round(ms / 6e4) * 6e4);
}

/** Such as "70% slower for 20 min". Only steps measure speed itself. */
export function sizeOf({ from, to, slowdown, measure }: Episode): string {
  const by = `${measure === 'steps' ? '' : 'About '}${asPercent(slowdown)} slower`;
  return `${slowdown >= 0.995 ? 'Stood still' : by} for ${roughly(to - from)}`;
}

export function costOf(episode: Episode): string {
  return `${FIGURES[episode.measure](episode)} · ${roughly(episode.lostSeconds * 1000)} lost`;
}

export function causeOf({ verdict }: Episode): string {
  return verdict.severity === 'ok'
    ? 'It was not waiting: each step took more work, or the hardware ran slower.'
    : verdict.headline;
}

export function remedyOf({ verdict }: Episode): Advice | undefined {
  return verdict.severity === 'ok' ? undefined : verdict.advice[0];
}

/** What must be said beside a verdict on the whole. Null without episodes. */
export function pointerTo(episodes: Episode[] = []): string | null {
  if (episodes.length === 0) return null;
  const lost = roughly(episodes.reduce((sum, { lostSeconds }) => sum + lostSeconds * 1000, 0));
  if (episodes.length === 1) return `A slowdown cost ${lost}`;
  return `${episodes.length}${episodes.length === MOST_EPISODES ? ' worst' : ''} slowdowns cost ${lost}`;
}

/** Null where the time of day is known. */
function originOf({ source }: Report): number | null {
  return source?.times === 'elapsed' ? (source.start ?? null) : null;
}

/** When it began: by the clock of this machine or in UTC, or else from the recording's start. */
export function startOf({ from }: Episode, report: Report, zone: 'local' | 'UTC'): string {
  const origin = originOf(report);
  if (origin !== null) return `${roughly(from - origin)} in`;
  const shiftMs = zone === 'local' ? new Date(from).getTimezoneOffset() * 60_000 : 0;
  const time = new Date(from - shiftMs).toISOString().slice(0, 16).replace('T', ' ');
  return zone === 'local' ? time : `${time} UTC`;
}

/** The flags that give a report on it alone. */
export function flagsFor({ from, to }: Episode, report: Report): string {
  const origin = originOf(report);
  const moment = (time: number): string =>
    origin === null
      ? new Date(Math.round(time / 1000) * 1000).toISOString().replace('.000', '')
      : `${Math.round((time - origin) / 1000)}s`;
  return `--from ${moment(from)} --to ${moment(to)}`;
}
