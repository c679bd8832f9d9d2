import { CircleAlert, ZoomIn, ZoomOut } from 'lucide-react';
import { Button } from '../controls/Button';
import { useScene } from '../state/scene';
import { zoom, ZOOM_FACTOR } from '../state/steering';
import { MarkButtons } from './MarkButtons';
import { RunPicker, SpanPicker } from './Pickers';
import { Strip } from './Strip';
import styles from './Timeline.module.css';

function Fault() {
  const fault = useScene((scene) => scene.fault);
  if (!fault) return null;
  return (
    <p className={styles.fault} role="alert">
      <CircleAlert aria-hidden />
      <span data-private>{fault}</span>
    </p>
  );
}

/** Where the charts stand in all that was recorded, and the ways to move them. */
export function TimelineBar() {
  const refining = useScene((scene) => scene.refining || !scene.recording.span);
  return (
    <section className={styles.timeline} aria-label="Timeline" aria-busy={refining}>
      <div className={styles.bar}>
        <div className={styles.zoom}>
          <SpanPicker />
          <Button
            look="quiet"
            aria-label="Zoom out"
            title="Zoom out (S)"
            onClick={() => zoom(ZOOM_FACTOR)}
          >
            <ZoomOut aria-hidden />
          </Button>
          <Button
            look="quiet"
            aria-label="Zoom in"
            title="Zoom in (W)"
            onClick={() => zoom(1 / ZOOM_FACTOR)}
          >
            <ZoomIn aria-hidden />
          </Button>
        </div>
        <Strip />
        <RunPicker />
        <MarkButtons />
      </div>
      <Fault />
    </section>
  );
}
