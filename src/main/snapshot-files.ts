import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportStem } from '../node/library/export-name';

/** Writes one file per extension under a name that none has yet, or nothing. Returns the names. */
export async function writeSnapshotFiles(
  folder: string,
  time: Date,
  contentByExtension: Record<string, string | Uint8Array>,
): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  for (let attempt = 1; ; attempt++) {
    const stem = exportStem(time, attempt);
    const ours: string[] = [];
    try {
      for (const [extension, content] of Object.entries(contentByExtension)) {
        const name = `${stem}.${extension}`;
        ours.push(name);
        // Private until its owner shares it: it names the host and what runs there.
        await writeFile(join(folder, name), content, { flag: 'wx', mode: 0o600 });
      }
      return ours;
    } catch (error) {
      const nameTaken = (error as NodeJS.ErrnoException).code === 'EEXIST';
      if (nameTaken) ours.pop();
      await Promise.allSettled(ours.map((name) => rm(join(folder, name))));
      if (!nameTaken) throw error;
    }
  }
}
