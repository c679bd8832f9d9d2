import { buildReport } from '../../core/report';
import { afterPaint } from '../after-paint';
import { refusalOf } from '../refusal';
import { notify } from '../notices/notify';
import type { Scene } from '../state/scene';

/** While the page has this, whatever is marked `data-private` is hidden. */
const EXPORTING = 'data-exporting';

export async function exportSnapshot(scene: Scene): Promise<void> {
  const page = document.documentElement;
  if (page.hasAttribute(EXPORTING)) return;
  page.toggleAttribute(EXPORTING, true);
  // The picture is of the window, so whatever floats over it must be off the screen first.
  await afterPaint();
  await afterPaint();
  const { recording, range, selection, machine, health, verdict, findings } = scene;
  const report = buildReport(recording, selection ?? range, { machine, health, verdict, findings });
  const outcome = await window.stallwatch.exportSnapshot(report).catch(refusalOf);
  page.removeAttribute(EXPORTING);
  notify(
    outcome.ok
      ? { state: 'done', title: 'Snapshot saved', detail: outcome.value.folder }
      : { state: 'failed', title: 'The snapshot was not saved', detail: outcome.reason },
  );
}
