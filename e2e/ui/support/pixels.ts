import type { Page } from '@playwright/test';

export function chart(page: Page, title: string) {
  return page.locator(`[data-chart="${title}"]`);
}

/** How far up a chart is painted at a fraction of its width: 0 for nothing, 1 for all. */
export function paintedHeight(page: Page, title: string, fraction: number): Promise<number> {
  return chart(page, title)
    .locator('canvas')
    .evaluate((canvas: HTMLCanvasElement, at) => {
      const { width, height } = canvas;
      const copy = new OffscreenCanvas(width, height).getContext('2d');
      copy?.drawImage(canvas, 0, 0);
      const column = copy?.getImageData(Math.round(at * (width - 1)), 0, 1, height).data ?? [];
      const top = [...column].findIndex((value, index) => index % 4 === 3 && value > 0);
      return top < 0 ? 0 : 1 - Math.floor(top / 4) / height;
    }, fraction);
}
