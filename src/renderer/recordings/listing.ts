import { useEffect } from 'react';
import { create } from 'zustand';
import type { HistoryStatus, Listed } from '../../shared/library';
import { refusalOf } from '../refusal';

/** Asked for, not watched: a file that another machine writes over NFS raises no event here. */
const REFRESH_MS = 2000;
/** Keeps a long list to a few percent of a core. */
const PAUSE_MS_PER_RECORDING = 2.5;

interface Listing {
  /** Null until the first answer. */
  recordings: Listed[] | null;
  folder: string | null;
  /** Why the folder could not be read this time. */
  fault: string | null;
  history: HistoryStatus | null;
  /** When the recordings were listed. */
  time: number;
}

export const useListing = create<Listing>(() => ({
  recordings: null,
  folder: null,
  fault: null,
  history: null,
  time: Date.now(),
}));

let latestRequest = 0;

async function refreshHistory(): Promise<void> {
  const history = await window.stallwatch.historyStatus().catch(() => null);
  if (history) useListing.setState({ history });
}

export async function refreshListing(): Promise<void> {
  const request = ++latestRequest;
  const time = Date.now();
  const listed = await window.stallwatch.listRecordings().catch(refusalOf);
  if (request !== latestRequest) return;
  const news = listed.ok ? listed.value : { fault: listed.reason };
  useListing.setState({ ...news, time });
}

function pauseMs(): number {
  const count = useListing.getState().recordings?.length ?? 0;
  return Math.max(REFRESH_MS, count * PAUSE_MS_PER_RECORDING);
}

/** Keeps the listing fresh while the caller is mounted and the window can be seen. */
export function useFreshListing(): void {
  useEffect(() => {
    const mounted = new AbortController();
    const { signal } = mounted;
    let timer: ReturnType<typeof setTimeout> | undefined;
    function lookLater() {
      clearTimeout(timer);
      timer = setTimeout(() => void look(), pauseMs());
    }
    async function look() {
      timer = undefined;
      if (!document.hidden && !signal.aborted)
        await Promise.all([refreshListing(), refreshHistory()]);
      if (!signal.aborted) lookLater();
    }
    // Taking in a long list would cost the scrolling a few frames.
    window.addEventListener('scroll', () => timer && lookLater(), { capture: true, signal });
    void look();
    return () => mounted.abort();
  }, []);
}
