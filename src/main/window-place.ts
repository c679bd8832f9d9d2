import type { Rectangle } from 'electron';
import * as z from 'zod/mini';

export const LEAST_SIZE = { width: 900, height: 600 };

const boundsSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });

function overlap(a: Rectangle, b: Rectangle): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(0, width) * Math.max(0, height);
}

/**
 * The saved bounds, moved and shrunk onto the screen that holds most of them, or else the first.
 * Null where none were saved.
 */
export function placeOnScreen(saved: unknown, screens: Rectangle[]): Rectangle | null {
  const bounds = boundsSchema.safeParse(saved).data;
  if (!bounds) return null;
  const [area] = screens.toSorted((a, b) => overlap(bounds, b) - overlap(bounds, a));
  if (!area) return null;
  const width = Math.max(LEAST_SIZE.width, Math.min(bounds.width, area.width));
  const height = Math.max(LEAST_SIZE.height, Math.min(bounds.height, area.height));
  return {
    x: Math.max(area.x, Math.min(bounds.x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(bounds.y, area.y + area.height - height)),
    width,
    height,
  };
}
