import type { ProcessesProcessData } from 'systeminformation/common/types';
import type { ProcessReading } from '../../core/processes/reading';
import type { ProcessState } from '../../shared/processes';

/** The parts of systeminformation's row that are believable. Its `cpu` share is not. */
export type ListedProcess = Pick<
  ProcessesProcessData,
  | 'pid'
  | 'parentPid'
  | 'name'
  | 'command'
  | 'user'
  | 'state'
  | 'cpuTime'
  | 'threads'
  | 'memRss'
  | 'ioRead'
  | 'ioWrite'
> & { path: string | null; started: string | null };

const STATES: ProcessState[] = ['running', 'sleeping', 'blocked', 'stopped', 'zombie'];

/** What a row means on every system. */
export function commonReading(row: ListedProcess, atMs: number) {
  return {
    atMs,
    pid: row.pid,
    parentPid: row.parentPid,
    user: row.user || null,
    state: STATES.find((state) => state === row.state) ?? 'unknown',
    threads: row.threads,
    residentBytes: row.memRss * 1024,
    cpuSeconds: row.cpuTime,
    reapedCpuSeconds: null,
    majorFaults: null,
    readBytes: row.ioRead,
    writeBytes: row.ioWrite,
  } satisfies Partial<ProcessReading>;
}
