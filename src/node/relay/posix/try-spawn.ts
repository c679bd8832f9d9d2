import type { ChildProcess } from 'node:child_process';

/** Node reports some failures to spawn by throwing and others as an event. None may end the relay. */
export function trySpawn<Child extends ChildProcess>(spawn: () => Child): Child | undefined {
  try {
    const child = spawn();
    child.on('error', () => {});
    return child.pid === undefined ? undefined : child;
  } catch {
    return undefined;
  }
}
