import { useEffect } from 'react';
import { afterPaint } from './after-paint';
import { useScene, valueNow } from './state/scene';

let announce: () => void;

/** Settles once real figures are on screen. Work that could delay them waits for it. */
export const firstFigures = new Promise<void>((resolve) => (announce = resolve));

export function useMarkFirstFigures(): void {
  const hasCpuFigure = useScene((scene) => valueNow(scene, 'cpu.busy') !== null);
  const hasFrames = useScene((scene) => scene.recording.span !== null);
  useEffect(() => {
    if (!hasFrames) return;
    void afterPaint().then(() => {
      const { dataset } = document.documentElement;
      if (hasCpuFigure && !dataset.figures) {
        dataset.figures = 'live';
        performance.mark('first-figures');
      }
      announce();
    });
  }, [hasCpuFigure, hasFrames]);
}
