import type { Job } from './processes';

export type ContestedResource = 'cpu' | 'disk' | 'gpu';

/** From this time on, the process outside the job that takes most of a resource that the job uses. */
export interface RivalEvent {
  kind: 'rival';
  time: number;
  resource: ContestedResource;
  /** Null once there is none, or none that can be seen. The name is as safe to export as a job's. */
  rival: {
    pid: number;
    name: string;
    /** It is in the job's own cgroup for disk traffic, so a cap there is shared between them. */
    sharesCap?: boolean;
  } | null;
}

/** The kernel killed one of the job's processes for lack of memory. */
export interface OomKillEvent {
  kind: 'oom-kill';
  time: number;
  job: Job;
  /** False where only the machine's counter rose as the process vanished. */
  certain: boolean;
}

/** The job's root has ended. Code and signal are both null where only its parent could know. */
export interface EndEvent {
  kind: 'end';
  time: number;
  job: Job;
  exitCode: number | null;
  /** Such as "SIGKILL". */
  signal: string | null;
  /** From its start to its end, on a monotonic clock. Only its parent knows. */
  wallSeconds?: number;
  /** The signal that asked `run` to stop meanwhile. The job may have caught it and exited 0. */
  interruptedBy?: string;
}

export interface MarkEvent {
  kind: 'mark';
  time: number;
  text: string;
}

/** What happened at one moment, in epoch milliseconds, and is no figure. */
export type RecordedEvent = RivalEvent | OomKillEvent | EndEvent | MarkEvent;
