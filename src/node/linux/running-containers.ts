import { parseContainerIds } from '../../core/linux/container-id';
import { LocalFiles } from './local-files';

/** The ids of the containers that have a process under ROOT/proc. */
export function runningContainers(root: string): string[] {
  const files = new LocalFiles(root);
  const pids = files.list('/proc').filter(Number);
  const ids = pids.flatMap((pid) => parseContainerIds(files.read(`/proc/${pid}/cgroup`)));
  files.close();
  return [...new Set(ids)];
}
