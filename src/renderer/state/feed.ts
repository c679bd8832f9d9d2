import { create } from 'zustand';
import { Recording } from '../../core/recording/recording';
import { splice } from '../../core/recording/splice';
import type { Update } from '../../shared/api';
import type { History } from '../../shared/history';
import type { Scene } from './scene';
import type { Reader } from './source';
import { emptySurvey, endingsOf, withMarks, type Survey } from './survey';

export type Judgement = Pick<Scene, 'verdict' | 'findings' | 'episodes' | 'phases' | 'timeShares'>;

export const UNJUDGED: Judgement = {
  verdict: null,
  findings: [],
  episodes: undefined,
  phases: [],
  timeShares: null,
};

interface Feed extends Survey {
  /** Reads this machine's past. Null on a page that has no machine, such as a snapshot. */
  reader: Reader | null;
  /** Brings in what earlier launches recorded, if that has not been done. */
  recall(): Promise<void>;
  recalled: boolean;
  /** The engine's newest, which is on show only while live. */
  latest: Judgement;
  /** Where the engine's own frames begin. What is earlier came from the rolling history. */
  since: number | null;
}

/** This machine as the engine tells of it, whatever is on show. */
export const useFeed = create<Feed>(() => ({
  ...emptySurvey(),
  reader: null,
  recall: async () => {},
  recalled: false,
  latest: UNJUDGED,
  since: null,
}));

function until(time: number, history: History): History {
  return {
    columns: history.columns,
    rows: history.rows.filter((row) => row.end <= time),
    events: history.events.filter((event) => event.time < time),
  };
}

function joined(earlier: History, own: History) {
  const since = own.rows[0]?.start ?? null;
  const before = until(since ?? -Infinity, earlier);
  const recording = new Recording(before.rows.length > 0 ? splice(own, before) : own);
  return { recording, since, endings: endingsOf(recording) };
}

export function extendFeed({ history, frame, events = [], state = {} }: Update): void {
  const feed = { ...useFeed.getState() };
  if (history) {
    Object.assign(feed, joined(feed.recording.toHistory(), history));
    const earlier = feed.marks.filter(({ time }) => time < (feed.since ?? -Infinity));
    feed.marks = withMarks(earlier, history.events);
  }
  const { recording, latest } = feed;
  if (events.length > 0) recording.addEvents(events);
  if (frame) recording.append(frame);
  const { machine = feed.machine, health = feed.health } = state;
  const { verdict = latest.verdict, findings = latest.findings, phases = latest.phases } = state;
  const ended = events.some(({ kind }) => kind === 'end' || kind === 'oom-kill');
  useFeed.setState({
    ...feed,
    machine,
    health,
    latest: { ...UNJUDGED, verdict, findings, phases },
    since: feed.since ?? recording.span?.from ?? null,
    marks: withMarks(feed.marks, events),
    ...(ended && { endings: endingsOf(recording) }),
  });
}

/** Puts what earlier launches recorded before the engine's own frames, in place of what was there. */
export function setEarlier(earlier: History): void {
  const { recording, since, marks } = useFeed.getState();
  if (since === null) return;
  const own = { from: since, to: Infinity };
  useFeed.setState({
    ...joined(earlier, {
      columns: recording.metricIds,
      rows: recording.rowsIn(own),
      events: recording.eventsIn(own),
    }),
    marks: withMarks(
      marks.filter(({ time }) => time >= since),
      until(since, earlier).events,
    ),
  });
}
