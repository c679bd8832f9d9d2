import { app, shell, type WebContents } from 'electron';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import type { Requests } from '../shared/api';
import { writeSnapshotFiles } from './snapshot-files';

function describe({ errno, message }: NodeJS.ErrnoException): string {
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

export function snapshotHandlers(page: WebContents) {
  let latest: string | null = null;

  const exportSnapshot: Requests['exportSnapshot'] = async (report) => {
    const folder = app.getPath('downloads');
    const image = await page.capturePage().catch(() => null);
    if (!image || image.isEmpty()) {
      return { ok: false, reason: 'The window could not be captured. Show it and try again.' };
    }
    try {
      const files = await writeSnapshotFiles(folder, new Date(), {
        png: image.toPNG(),
        json: `${JSON.stringify(report, null, 2)}\n`,
      });
      latest = join(folder, files[0] ?? '');
      return { ok: true, value: { folder, files } };
    } catch (error) {
      const cause = describe(error as NodeJS.ErrnoException);
      return {
        ok: false,
        reason: `Could not save to ${folder}: ${cause}. Check that it is a writable folder with space free.`,
      };
    }
  };

  function revealSnapshot(): void {
    if (latest) shell.showItemInFolder(latest);
  }

  return { exportSnapshot, revealSnapshot };
}
