import { create } from 'zustand';

interface Crosshair {
  /** How far across the visible range it stands, from 0 to 1. Null hides it. */
  fraction: number | null;
  /** The time at which a selection that is still being made began. */
  anchor: number | null;
}

export const useCrosshair = create<Crosshair>(() => ({ fraction: null, anchor: null }));

export function moveCrosshair(fraction: number | null): void {
  useCrosshair.setState({ fraction });
}
