import { useEffect, useState } from 'react';
import type { HistoryStatus } from '../../shared/library';

const REFRESH_MS = 1000;

/** Null until the first answer. */
export function useHistoryStatus(): HistoryStatus | null {
  const [status, setStatus] = useState<HistoryStatus | null>(null);
  useEffect(() => {
    let mounted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function look() {
      if (!document.hidden) setStatus(await window.stallwatch.historyStatus());
      if (mounted) timer = setTimeout(() => void look(), REFRESH_MS);
    }
    void look();
    return () => {
      mounted = false;
      clearTimeout(timer);
    };
  }, []);
  return status;
}
