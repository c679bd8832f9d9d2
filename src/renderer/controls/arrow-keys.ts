import type { KeyboardEvent } from 'react';

const STEPS: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
};

/** For a tab list or radio group: an arrow key focuses and chooses the neighbouring button. */
export function chooseNeighbour(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  const focused = buttons.findIndex((button) => button === event.target);
  const neighbour = buttons.at((focused + step) % buttons.length);
  neighbour?.focus();
  neighbour?.click();
}
