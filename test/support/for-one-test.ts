import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { createCgroup, type Limits } from './cgroup';

export function limitedTo(limits: Limits) {
  const cgroup = createCgroup(limits);
  onTestFinished(cgroup.remove);
  return cgroup;
}

/** On a real disk, which /tmp need not be. */
export function folderOnDisk() {
  const folder = fs.mkdtempSync('/var/tmp/stallwatch-test-');
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}
