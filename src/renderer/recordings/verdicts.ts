import { useEffect } from 'react';
import { create } from 'zustand';
import { pointerTo } from '../../core/telling/episodes';
import type { Outcome } from '../../shared/api';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { RecordingId } from '../../shared/library';
import type { Finding, Report } from '../../shared/report';
import { refusalOf } from '../refusal';

/** Rows that scroll past sooner than this are not diagnosed. */
const DWELL_MS = 120;
/** A recording that grows is diagnosed again once it is this much longer. */
const STALE_GROWTH = 1.25;

export type Brief = Pick<Finding, 'cause' | 'severity' | 'headline'>;

interface Known {
  version: string;
  brief: Outcome<Brief>;
}

const useBriefs = create<Partial<Record<RecordingId, Known>>>(() => ({}));

/** One at a time, so that opening a recording never waits behind a screenful of diagnoses. */
let queue = Promise.resolve();

/** A death matters more than what set the pace before it. */
function briefOf({ verdict, findings, episodes }: Report): Brief {
  const { cause, severity, headline } = findings.find((it) => it.cause === 'oom-killed') ?? verdict;
  const slowdowns = pointerTo(episodes);
  return { cause, severity, headline: slowdowns ? `${slowdowns}. ${headline}` : headline };
}

export function forgetVerdict(id: RecordingId): void {
  useBriefs.setState({ [id]: undefined });
}

/** The verdict of a row in view; undefined while it is on its way. */
export function useVerdict(id: RecordingId, { from, to }: TimeRange, growing: boolean) {
  const known = useBriefs((briefs) => briefs[id]);
  const stage = Math.floor(Math.log(to - from) / Math.log(STALE_GROWTH));
  const version = growing ? `stage ${stage}` : `${from}–${to}`;
  const fresh = known?.version === version;

  useEffect(() => {
    if (fresh) return;
    let wanted = true;
    async function diagnose() {
      if (!wanted) return;
      const request = window.stallwatch.reportOnRecording({ id, range: ALL_TIME });
      const report = await request.catch(refusalOf);
      const brief = report.ok ? { ...report, value: briefOf(report.value) } : report;
      useBriefs.setState({ [id]: { version, brief } });
    }
    const timer = setTimeout(() => (queue = queue.then(diagnose)), DWELL_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [id, version, fresh]);

  // A failure may pass, so it is tried again when the row next comes into view.
  useEffect(
    () => () => {
      if (useBriefs.getState()[id]?.brief.ok === false) forgetVerdict(id);
    },
    [id],
  );

  return known?.brief;
}
