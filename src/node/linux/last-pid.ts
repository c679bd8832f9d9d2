import type { Files } from './files';

/** Changes whenever a process or thread is created, and costs far less than listing them. */
export function lastPidOf(files: Files): string {
  return files.poll('/proc/loadavg')?.split(' ')[4] ?? '';
}
