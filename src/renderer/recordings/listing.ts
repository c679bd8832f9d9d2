import { useEffect } from 'react';
import { create } from 'zustand';
import type { HistoryStatus, Listed } from '../../shared/library';
import { refusalOf } from '../refusal';

/** Asked for, not watched: a file that another machine writes over NFS raises no event here. */
const REFRESH_MS = 2000;

interface Listing {
  /** Null until the first answer. */
  recordings: Listed[] | null;
  folder: string | null;
  /** Why the folder could not be read this time. */
  fault: string | null;
  history: HistoryStatus | null;
  /** When all this was so. */
  time: number;
}

export const useListing = create<Listing>(() => ({
  recordings: null,
  folder: null,
  fault: null,
  history: null,
  time: 0,
}));

let latestRequest = 0;

export async function refreshListing(): Promise<void> {
  const request = ++latestRequest;
  const time = Date.now();
  const [listed, history] = await Promise.all([
    window.stallwatch.listRecordings().catch(refusalOf),
    window.stallwatch.historyStatus().catch(() => useListing.getState().history),
  ]);
  if (request !== latestRequest) return;
  const news = listed.ok ? { ...listed.value, fault: null } : { fault: listed.reason };
  useListing.setState({ ...news, history, time });
}

/** Keeps the listing fresh while the caller is mounted and the window can be seen. */
export function useFreshListing(): void {
  useEffect(() => {
    let mounted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function look() {
      if (!document.hidden) await refreshListing();
      if (mounted) timer = setTimeout(() => void look(), REFRESH_MS);
    }
    void look();
    return () => {
      mounted = false;
      clearTimeout(timer);
    };
  }, []);
}
