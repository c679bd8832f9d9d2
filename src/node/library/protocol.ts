import type { Outcome } from '../../shared/api';
import type { PackedHistory } from '../../shared/history';
import type { ImportHints, Listed } from '../../shared/library';
import type { HealthByCollector, Machine } from '../../shared/machine';
import type { ProcessesAt } from '../../shared/processes';
import type { LaunchChild } from '../child';
import type { TASKS } from './tasks';

export interface FileAddress {
  path: string;
  hints?: ImportHints;
}

/** The history on disk up to some time, and the monitor's memory from then on. */
export interface HistoryAddress {
  stored: { path: string; until: number } | null;
  recent: PackedHistory;
  processes: ProcessesAt[];
  machine: Machine;
  health: HealthByCollector;
}

/** All that a worker needs to open an archive, so that a new worker can take over at any time. */
export type Address = FileAddress | HistoryAddress;

export interface Description extends Omit<Listed, 'id' | 'place'> {
  path: string;
  /** Changes whenever the file does. */
  stamp: string;
  modifiedMs: number;
  isRecording: boolean;
}

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>;
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;

export interface TaskRequest {
  name: TaskName;
  input: unknown[];
}

export type LaunchWorker = LaunchChild<TaskRequest, Outcome<unknown>>;
