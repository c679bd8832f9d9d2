import type { TimeRange } from '../../shared/frame';
import { useCrosshair } from './crosshair';
import { clearSelection, holdForSelection, liveScene, select } from './live-scene';
import { timeAt } from './viewport';

/** From the anchor to the crosshair, while a selection is being made. */
export function draftSelection(
  { anchor, fraction }: ReturnType<typeof useCrosshair.getState>,
  visible: TimeRange,
): TimeRange | null {
  if (anchor === null || fraction === null) return null;
  const time = timeAt(visible, fraction);
  return { from: Math.min(anchor, time), to: Math.max(anchor, time) };
}

export function beginSelecting(fraction: number): void {
  holdForSelection();
  useCrosshair.setState({ anchor: timeAt(liveScene.getState().range, fraction), fraction });
}

export function cancelSelecting(): void {
  if (useCrosshair.getState().anchor === null) return;
  useCrosshair.setState({ anchor: null });
  if (!liveScene.getState().selection) clearSelection();
}

export function finishSelecting(): void {
  const draft = draftSelection(useCrosshair.getState(), liveScene.getState().range);
  if (draft && draft.to > draft.from) select(draft);
  cancelSelecting();
}
