import type { TrackedProcess } from '../processes/table';

export interface JobMembers {
  /** The whole tree, parents before their children. */
  all: TrackedProcess[];
  /** The processes that set its pace, each with the workers below it. */
  trainers: { process: TrackedProcess; workers: TrackedProcess[] }[];
}
