import {
  causeOf,
  costOf,
  flagsFor,
  pointerTo,
  remedyOf,
  sizeOf,
  startOf,
} from '../../core/telling/episodes';
import type { Report } from '../../shared/report';
import { drawFix } from './judgements';
import type { Page } from './page';

/** Stands under the verdict, which may be green. */
export function drawPointer(page: Page, { episodes }: Report): string[] {
  const pointer = pointerTo(episodes);
  return pointer ? page.headline(`${pointer}.`, page.paint.yellow) : [];
}

export function drawEpisodes(page: Page, report: Report): string[] {
  const { paint } = page;
  return (report.episodes ?? []).flatMap((episode, index) => {
    const remedy = remedyOf(episode);
    const title = `${startOf(episode, report, 'local')} · ${sizeOf(episode)}`;
    return [
      ...(index > 0 ? [''] : []),
      ...page.paragraph(title, { style: paint.bold }),
      ...page.paragraph(costOf(episode), { style: paint.dim }),
      ...page.paragraph(causeOf(episode)),
      ...(remedy ? [...page.paragraph(`Try: ${remedy.text}`), ...drawFix(page, remedy.fix)] : []),
      paint.dim('See it alone: ') + paint.cyan(flagsFor(episode, report)),
    ];
  });
}
