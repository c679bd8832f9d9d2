import { setFlagsFromString } from 'node:v8';

/** For a process that has started without these flags, and handles a few frames a second. */
export function keepHeapSmall(): void {
  // Each frame's garbage dies young, and V8 would answer by growing its heap for good.
  setFlagsFromString('--semi-space-growth-factor=1 --optimize-for-size --heap-growing-percent=10');
}
