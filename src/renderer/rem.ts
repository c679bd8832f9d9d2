import { useSyncExternalStore } from 'react';

/** The root font size in pixels, which grows on very large windows. */
export function remInPixels(): number {
  return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

function onResize(listener: () => void): () => void {
  window.addEventListener('resize', listener);
  return () => window.removeEventListener('resize', listener);
}

export function useRem(): number {
  return useSyncExternalStore(onResize, remInPixels);
}
