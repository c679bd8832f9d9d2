import type { Outcome } from '../../shared/api';
import type { Excerpted, ExportFormat } from '../../shared/library';
import { attempt, notify } from '../notices/notify';

const NOUNS: Record<ExportFormat, string> = {
  html: 'web page',
  md: 'Markdown',
  json: 'JSON',
  csv: 'CSV',
  'trace.json': 'trace',
  stall: 'recording',
};

export function announceFiles(
  title: string,
  { folder, files }: { folder: string; files: string[] },
): void {
  notify({
    state: 'done',
    title,
    detail: `${files.join(' and ')}\nin ${folder}`,
    action: { label: 'Show in folder', run: () => void window.stallwatch.revealSnapshot() },
  });
}

export async function exportFile(what: Excerpted & { format: ExportFormat }): Promise<void> {
  const noun = NOUNS[what.format];
  const saved = await attempt(
    { working: `Writing the ${noun}…`, failed: `The ${noun} was not saved` },
    window.stallwatch.exportRecording(what),
  );
  if (saved.ok) announceFiles(`Saved the ${noun}`, saved.value);
}

export async function announceCopy(copying: Promise<Outcome<unknown>>): Promise<void> {
  const copied = await attempt(
    { working: 'Writing the Markdown…', failed: 'Nothing was copied' },
    copying,
  );
  if (copied.ok) notify({ state: 'done', title: 'Copied the Markdown' });
}
