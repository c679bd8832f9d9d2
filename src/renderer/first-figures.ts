import { useEffect } from 'react';
import { afterPaint } from './after-paint';
import { useScene, valueNow } from './state/scene';

/** Marks the moment when real figures are on screen. */
export function useMarkFirstFigures(): void {
  const hasFigures = useScene((scene) =>
    scene.source ? scene.recording.span !== null : valueNow(scene, 'cpu.busy') !== null,
  );
  useEffect(() => {
    const { dataset } = document.documentElement;
    if (!hasFigures) return;
    void afterPaint().then(() => {
      if (dataset.figures) return;
      dataset.figures = 'live';
      performance.mark('first-figures');
    });
  }, [hasFigures]);
}
