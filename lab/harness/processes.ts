import fs from 'node:fs';

export function isAlive(pid: number): boolean {
  return fs.existsSync(`/proc/${pid}`);
}

/** The process, and those that its main thread started. */
export function familyOf(pid: number): number[] {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g);
  return [pid, ...(children ?? []).map(Number).flatMap(familyOf)];
}

/** The command, held to the last `count` of the cores that we may use. */
export function pinned(count: number, command: string[]): string[] {
  const list = /Cpus_allowed_list:\s*(\S+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))![1]!;
  const cores = list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
  return ['taskset', '-c', cores.slice(-count).join(','), ...command];
}
