import type { TimeRange } from '../../shared/frame';
import { useCrosshair } from './crosshair';
import { clearSelection, holdForSelection, select } from './steering';
import { timeline } from './timeline';
import { between, timeAt } from './viewport';

/** From the anchor to the crosshair, while a selection is being made. */
export function draftSelection(
  { anchor, fraction }: ReturnType<typeof useCrosshair.getState>,
  visible: TimeRange,
): TimeRange | null {
  if (anchor === null || fraction === null) return null;
  return between(anchor, timeAt(visible, fraction));
}

export function beginSelecting(fraction: number): void {
  holdForSelection();
  useCrosshair.setState({ anchor: timeAt(timeline.getState().range, fraction), fraction });
}

export function cancelSelecting(): void {
  if (useCrosshair.getState().anchor === null) return;
  useCrosshair.setState({ anchor: null });
  if (!timeline.getState().selection) clearSelection();
}

export function finishSelecting(): void {
  const draft = draftSelection(useCrosshair.getState(), timeline.getState().range);
  if (draft && draft.to > draft.from) select(draft);
  cancelSelecting();
}
