import type { ProcessReading } from '../../core/processes/reading';
import { commonReading, type ListedProcess } from './listed-process';

/** Its CPU time is the machine's idle time. */
const IDLE_PID = 0;
const SYSTEM_PID = 4;

function splitCommandLine(commandLine: string): string[] {
  const words = commandLine.match(/(?:\\"|"(?:\\"|[^"])*"?|[^\s"])+/g) ?? [];
  return words.map((word) => word.replace(/\\?"/g, (quote) => (quote === '"' ? '' : '"')));
}

/** The creation time, to the second and in local time. The kernel's own processes have none. */
function startTimeOf({ started }: ListedProcess): number {
  return Date.parse(started?.replace(' ', 'T') ?? '') || 0;
}

export function windowsReadings(rows: ListedProcess[], atMs: number): ProcessReading[] {
  return rows
    .filter(({ pid }) => pid !== IDLE_PID)
    .map((row) => {
      const common = commonReading(row, atMs);
      const kernel = row.pid === SYSTEM_PID || row.parentPid === SYSTEM_PID;
      return {
        ...common,
        startTime: startTimeOf(row),
        name: row.name,
        argv: kernel ? [] : splitCommandLine(row.command),
        // No owner is listed, but only one's own processes show their path without elevation.
        own: Boolean(row.path),
        kernel,
        // systeminformation says "blocked" of a process whose threads are all suspended.
        state: common.state === 'blocked' ? 'stopped' : common.state,
        // Windows counts pipes, sockets and cache hits too, so these say nothing of storage.
        readBytes: null,
        writeBytes: null,
      };
    });
}
