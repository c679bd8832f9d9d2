import { useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { remInPixels } from '../rem';
import { spanOf, useSceneStore, type Scene } from '../state/scene';
import { darkTheme } from './palette';

export interface CanvasSize {
  /** In CSS pixels. */
  width: number;
  height: number;
  rem: number;
  /** The exact device pixels covered. Any other bitmap size is resampled: slow and blurred. */
  device: { width: number; height: number };
}

export type Paint = (context: CanvasRenderingContext2D, size: CanvasSize, scene: Scene) => void;

const LEAST_PIXELS_MOVED = 0.7;
/** Safari, where a snapshot may be opened, does not. */
const TELLS_DEVICE_PIXELS = 'devicePixelContentBoxSize' in ResizeObserverEntry.prototype;

function differs(scene: Scene, painted: Scene, leastMs: number): boolean {
  if (!scene.subject !== !painted.subject) return true;
  if (scene.recording !== painted.recording || scene.spotlight !== painted.spotlight) return true;
  if (scene.range === painted.range) return scene.findings !== painted.findings;
  const scrolled = scene.live && painted.live && spanOf(scene) === spanOf(painted);
  return !scrolled || Math.abs(scene.range.to - painted.range.to) >= leastMs;
}

/**
 * Keeps a canvas at device resolution and paints it, outside React, when the scene's range, the
 * theme or `paint` changes. Off screen it rests. Given `spanAcross`, the time that its width
 * covers, it also lets live frames pass until they have moved it by most of a pixel.
 */
export function useCanvas(paint: Paint, spanAcross?: (scene: Scene) => number, outdates = differs) {
  const store = useSceneStore();
  const ref = useRef<HTMLCanvasElement>(null);
  const [size, setSize] = useState<CanvasSize | null>(null);
  const [onScreen, setOnScreen] = useState(true);

  useEffect(() => {
    const canvas = ref.current;
    if (!canvas) return;
    const resizes = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      const exact = TELLS_DEVICE_PIXELS ? entry?.devicePixelContentBoxSize[0] : undefined;
      const device = {
        width: exact?.inlineSize ?? Math.round(width * devicePixelRatio),
        height: exact?.blockSize ?? Math.round(height * devicePixelRatio),
      };
      setSize(width > 0 && height > 0 ? { width, height, rem: remInPixels(), device } : null);
    });
    resizes.observe(canvas, {
      box: TELLS_DEVICE_PIXELS ? 'device-pixel-content-box' : 'content-box',
    });
    const crossings = new IntersectionObserver((entries) =>
      setOnScreen(entries.at(-1)?.isIntersecting ?? true),
    );
    crossings.observe(canvas);
    const paintForPrinter = () => flushSync(() => setOnScreen(true));
    window.addEventListener('beforeprint', paintForPrinter);
    return () => {
      window.removeEventListener('beforeprint', paintForPrinter);
      resizes.disconnect();
      crossings.disconnect();
    };
  }, []);

  useEffect(() => {
    const canvas = ref.current;
    const context = canvas?.getContext('2d');
    if (!canvas || !context || !size || !onScreen) return;
    const { width, height } = size.device;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    let painted = store.getState();
    let queued = false;
    const repaint = () => {
      queued = false;
      painted = store.getState();
      context.reset();
      context.scale(width / size.width, height / size.height);
      paint(context, size, painted);
    };
    repaint();
    darkTheme.addEventListener('change', repaint);
    const unsubscribe = store.subscribe((scene) => {
      const leastMs = spanAcross ? (spanAcross(scene) / size.width) * LEAST_PIXELS_MOVED : 0;
      if (queued || !outdates(scene, painted, leastMs)) return;
      // Once for several changes, and after any request for detail has left.
      queued = true;
      queueMicrotask(repaint);
    });
    return () => {
      darkTheme.removeEventListener('change', repaint);
      unsubscribe();
    };
  }, [store, paint, spanAcross, outdates, size, onScreen]);

  return { ref, size };
}
