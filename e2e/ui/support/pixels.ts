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

/** Drags across a chart, between two fractions of its width. */
export async function dragAcross(page: Page, title: string, from: number, to: number) {
  const { x, y, width, height } = (await chart(page, title).getByRole('slider').boundingBox())!;
  await page.mouse.move(x + width * from, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + height / 2, { steps: 3 });
  await page.mouse.up();
}
