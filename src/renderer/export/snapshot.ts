import { buildReport } from '../../core/report';
import type { Excerpted } from '../../shared/library';
import type { Report } from '../../shared/report';
import { afterPaint } from '../after-paint';
import { attempt } from '../notices/notify';
import { accepted } from '../refusal';
import { isJudging, type Scene } from '../state/scene';
import { contains } from '../state/viewport';
import { announceFiles } from './exporting';
import { whilePrivate } from './private-page';

let taking = false;

/** The verdict on show goes with the picture, where it is about this machine and this range. */
export async function reportFor(scene: Scene, what: Excerpted): Promise<Report> {
  const { source, overview, recording, range, machine, health, verdict, findings } = scene;
  const partial = recording !== overview || scene.refining;
  if (source || partial || isJudging(scene) || !contains(scene.selection ?? range, what.range))
    return accepted(await window.stallwatch.reportOnRecording(what));
  return buildReport(recording, what.range, { machine, health, verdict, findings });
}

async function takeSnapshot(report: Report) {
  return whilePrivate(async () => {
    // The picture is of the window, so whatever floats over it must be off the screen first.
    await afterPaint();
    await afterPaint();
    return window.stallwatch.exportSnapshot(report);
  });
}

/** Saves a picture of the window, and the report beside it. */
export async function exportSnapshot(makeReport: () => Promise<Report>): Promise<void> {
  if (taking) return;
  taking = true;
  const saved = await attempt(
    { working: 'Taking the snapshot…', failed: 'The snapshot was not saved' },
    makeReport().then(takeSnapshot),
  );
  taking = false;
  if (saved.ok) announceFiles('Snapshot saved', saved.value);
}
