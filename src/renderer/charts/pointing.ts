import { useRef, type PointerEvent } from 'react';
import { moveCrosshair } from '../state/crosshair';
import { beginSelecting, cancelSelecting, finishSelecting } from '../state/selecting';
import { pan } from '../state/steering';
import { clamp } from '../state/viewport';

/** A press that moves less than this is a click. */
export const LEAST_DRAG_PIXELS = 4;
const MIDDLE_BUTTON = 1;

export function hideCrosshair(): void {
  cancelSelecting();
  moveCrosshair(null);
}

export function fractionAt(clientX: number, surface: HTMLElement): number {
  const { left, width } = surface.getBoundingClientRect();
  return clamp((clientX - left) / width, 0, 1);
}

/** Moves the crosshair with the pointer. A drag selects; with Shift or the middle button it pans. */
export function useChartPointer() {
  const press = useRef<{ clientX: number; pans: boolean } | null>(null);
  return {
    onPointerDown(event: PointerEvent<HTMLElement>) {
      const { button, clientX, currentTarget, pointerId, shiftKey } = event;
      if (button > MIDDLE_BUTTON) return;
      if (button === MIDDLE_BUTTON) event.preventDefault();
      press.current = { clientX, pans: shiftKey || button === MIDDLE_BUTTON };
      currentTarget.setPointerCapture(pointerId);
    },
    onPointerMove({ clientX, currentTarget }: PointerEvent<HTMLElement>) {
      const held = press.current;
      if (held?.pans) {
        pan((held.clientX - clientX) / currentTarget.clientWidth);
        held.clientX = clientX;
      } else if (held && Math.abs(clientX - held.clientX) >= LEAST_DRAG_PIXELS) {
        press.current = null;
        beginSelecting(fractionAt(held.clientX, currentTarget));
      }
      moveCrosshair(fractionAt(clientX, currentTarget));
    },
    onLostPointerCapture() {
      press.current = null;
      finishSelecting();
    },
    onPointerLeave: hideCrosshair,
  };
}
