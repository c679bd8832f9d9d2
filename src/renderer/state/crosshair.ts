import { create } from 'zustand';

interface Crosshair {
  /** How far across the visible range it stands, from 0 to 1. Null hides it. */
  fraction: number | null;
}

export const useCrosshair = create<Crosshair>(() => ({ fraction: null }));

export function moveCrosshair(fraction: number | null): void {
  useCrosshair.setState({ fraction });
}
