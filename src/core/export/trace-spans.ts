import type { RecordedEvent } from '../../shared/events';
import type { TimeRange } from '../../shared/frame';
import type { Row } from '../../shared/history';
import { isSameProcess } from '../../shared/processes';
import type { Report } from '../../shared/report';
import { costOf, sizeOf } from '../telling/episodes';
import type { Judgement } from '../telling/judgements';
import { endingOf } from '../telling/sentences';

export interface Span extends TimeRange {
  name: string;
  args?: Record<string, unknown>;
}

/** Spans of one track never overlap, which viewers would take for nesting. */
export interface Track {
  name: string;
  spans: Span[];
}

function argsOf(judgement: Judgement): Span['args'] {
  const { cause, confidence, severity, lostShare, speedup, evidence, advice } = judgement;
  return {
    ...{ cause, confidence, severity, lostShare, speedup },
    evidence: evidence.map(({ text }) => text),
    advice: advice.map(({ text, fix }) => (fix ? `${text}\n${fix}` : text)),
  };
}

function episodeSpans({ episodes = [] }: Report): Span[] {
  return episodes
    .toSorted((a, b) => a.from - b.from)
    .map((episode) => {
      const { from, to, verdict } = episode;
      const args = { cost: costOf(episode), headline: verdict.headline, ...argsOf(verdict) };
      return { from, to, name: `${sizeOf(episode)}: ${verdict.cause}`, args };
    });
}

function judgementTracks({ verdict, findings }: Report): Track[] {
  const judgements = [verdict, ...findings.filter(({ cause }) => cause !== verdict.cause)];
  return judgements.flatMap((judgement) => {
    const { cause, headline, range, recurrence } = judgement;
    const judged = range ?? verdict.range;
    return [
      {
        name: `${judgement === verdict ? 'Verdict' : 'Finding'}: ${cause}`,
        spans: judged ? [{ ...judged, name: headline, args: argsOf(judgement) }] : [],
      },
      {
        name: `Recurring: ${cause}`,
        spans: recurrence?.gaps.map((gap) => ({ ...gap, name: cause })) ?? [],
      },
    ];
  });
}

function jobSpans(rows: Row[]): Span[] {
  const spans: Span[] = [];
  for (const [index, { job, start, end }] of rows.entries()) {
    if (!job) continue;
    const open = isSameProcess(job, rows[index - 1]?.job ?? null) && spans.at(-1);
    if (open) Object.assign(open, { to: end, name: job.name });
    else spans.push({ from: start, to: end, name: job.name, args: { pid: job.pid } });
  }
  return spans;
}

function gapSpans(rows: Row[]): Span[] {
  return rows.flatMap(({ start }, index) => {
    const from = rows[index - 1]?.end ?? start;
    return from < start ? { from, to: start, name: 'Not recorded' } : [];
  });
}

export function tracksOf(report: Report, rows: Row[]): Track[] {
  return [
    ...judgementTracks(report),
    { name: 'Slowdowns', spans: episodeSpans(report) },
    {
      name: 'Phases',
      spans: report.phases.map(({ kind, from, to }) => ({ from, to, name: kind })),
    },
    { name: 'Jobs', spans: jobSpans(rows) },
    { name: 'Gaps', spans: gapSpans(rows) },
  ].filter(({ spans }) => spans.length > 0);
}

/** Null for what is no moment to point at. */
export function nameOfMoment(event: RecordedEvent): string | null {
  switch (event.kind) {
    case 'mark':
      return event.text;
    case 'oom-kill':
      return `${event.certain ? 'Killed' : 'Probably killed'} for lack of memory`;
    case 'end':
      return endingOf({ exit: { code: event.exitCode, signal: event.signal } })?.text ?? null;
    case 'rival':
      return null;
  }
}
