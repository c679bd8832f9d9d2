import { useCallback } from 'react';
import { pan, zoom } from '../state/steering';
import { clamp } from '../state/viewport';
import { fractionAt } from './pointing';

/** About two notches of a wheel. */
const PIXELS_TO_DOUBLE = 240;
/** A pinch comes as a wheel with Ctrl, in far smaller steps. */
const PINCH_GAIN = 3;
const LINE_PIXELS = 40;

function canScroll(element: Element | null): boolean {
  if (!element) return false;
  const overflows = element.scrollHeight > element.clientHeight + 1;
  const scrolls =
    element === document.scrollingElement ||
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  return (overflows && scrolls) || canScroll(element.parentElement);
}

/**
 * A ref that makes the wheel zoom, about the pointer where `anchored`, and a sideways wheel pan.
 * On a page that scrolls, only Ctrl or a pinch zooms.
 */
export function useWheel(anchored: boolean) {
  return useCallback(
    (surface: HTMLElement | null) => {
      if (!surface) return;
      const follow = (event: WheelEvent) => {
        const { deltaX, deltaY, deltaMode, shiftKey, clientX } = event;
        const pixels = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
        const pinch = event.ctrlKey || event.metaKey;
        if (!pinch && (shiftKey || Math.abs(deltaX) > Math.abs(deltaY))) {
          pan(((deltaX || deltaY) * pixels) / surface.clientWidth);
        } else if (pinch || !canScroll(surface.parentElement)) {
          const doublings = (deltaY * pixels * (pinch ? PINCH_GAIN : 1)) / PIXELS_TO_DOUBLE;
          zoom(2 ** clamp(doublings, -1, 1), anchored ? fractionAt(clientX, surface) : null);
        } else return;
        event.preventDefault();
      };
      // React listens passively, and so could not keep the page still.
      surface.addEventListener('wheel', follow, { passive: false });
      return () => surface.removeEventListener('wheel', follow);
    },
    [anchored],
  );
}
