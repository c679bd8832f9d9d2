import { useCrosshair } from '../state/crosshair';
import { useScene } from '../state/scene';
import { draftSelection } from '../state/selecting';
import { clamp } from '../state/viewport';
import styles from './Crosshair.module.css';

/** The selection, or the one that is being made. Either holds the charts still. */
export function SelectedBand() {
  const range = useScene((scene) => (scene.live ? null : scene.range));
  const selection = useScene((scene) => scene.selection);
  const crosshair = useCrosshair((state) => (state.anchor === null ? null : state));
  if (!range) return null;
  const band = (crosshair && draftSelection(crosshair, range)) ?? selection;
  if (!band || band.to < range.from || band.from > range.to) return null;
  const percent = (ms: number) => `${clamp(ms / (range.to - range.from), 0, 1) * 100}%`;
  return (
    <div
      className={styles.selection}
      data-testid="selected-band"
      style={{ left: percent(band.from - range.from), right: percent(range.to - band.to) }}
    />
  );
}
