import { create } from 'zustand';
import type { Outcome } from '../../shared/api';
import { refusalOf } from '../refusal';

export interface Notice {
  state: 'working' | 'done' | 'failed';
  title: string;
  detail?: string;
  action?: { label: string; run(): void };
}

/** What is quicker than this needs no sign of progress. */
const PATIENCE_MS = 250;
const CONFIRMATION_MS = 12_000;

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));

function keepNotices(keep: (notice: Notice) => boolean): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter(keep) }));
}

export function dismissNotice(notice: Notice): void {
  keepNotices((other) => other !== notice);
}

/** For when the user has moved on, so that what was said is no longer about what is on show. */
export function dismissResults(): void {
  keepNotices(({ state }) => state === 'working');
}

/** Takes the place of earlier results. A failure stays until then, or until it is dismissed. */
export function notify(notice: Notice): void {
  if (notice.state !== 'working') dismissResults();
  useNotices.setState(({ notices }) => ({ notices: [...notices, notice] }));
  if (notice.state === 'done') setTimeout(() => dismissNotice(notice), CONFIRMATION_MS);
}

/** Says this until the returned function is called, unless that is at once. */
export function showProgress(title: string): () => void {
  const progress: Notice = { state: 'working', title };
  const timer = setTimeout(() => notify(progress), PATIENCE_MS);
  return () => {
    clearTimeout(timer);
    dismissNotice(progress);
  };
}

/** Says `working` while a request is slow, and `failed` with the reason if it is refused. */
export async function attempt<Value>(
  { working, failed }: { working: string; failed: string },
  request: Promise<Outcome<Value>>,
): Promise<Outcome<Value>> {
  const hideProgress = showProgress(working);
  const outcome = await request.catch(refusalOf);
  hideProgress();
  if (!outcome.ok) notify({ state: 'failed', title: failed, detail: outcome.reason });
  return outcome;
}

export function succeeded<Value>(value: Value): Outcome<Value> {
  return { ok: true, value };
}
