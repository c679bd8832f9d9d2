import { constants } from 'node:os';
import type { GpuAttribution } from '../../core/gpu/attribute';
import { Roles, type JobMembers } from '../../core/job/members';
import { isInteractive, jobName } from '../../core/job/programs';
import { Rivals } from '../../core/job/rivals';
import type { TrackedProcess } from '../../core/processes/table';
import type { EndEvent } from '../../shared/events';
import type { Job } from '../../shared/processes';
import type { JobProbe } from '../source';

export function describeJob(
  root: TrackedProcess,
  all: readonly TrackedProcess[],
  gpu: GpuAttribution | null,
): Job {
  const { pid, startTime } = root.reading;
  const gpuInferred = !!gpu?.inferred.size && all.some((member) => gpu.inferred.has(member.pid));
  return { pid, startTime, name: jobName(root.reading), gpuInferred };
}

/** What is remembered of a job for as long as it is the one being watched. */
export class FollowedJob {
  readonly rivals = new Rivals();
  members: JobMembers = { all: [], trainers: [] };
  job: Job;
  private trainerName = '';
  private readonly roles = new Roles();

  constructor(
    readonly root: TrackedProcess,
    readonly probe: JobProbe,
  ) {
    this.job = describeJob(root, [], null);
  }

  /** `otherTops` are a container's trees that do not hang from the root. */
  update(otherTops: TrackedProcess[], gpu: GpuAttribution | null): void {
    this.members = this.roles.membersOf([...new Set([this.root, ...otherTops])], gpu);
    const { all, trainers } = this.members;
    const job = describeJob(this.root, all, gpu);
    const trainer = trainers[0]?.process;
    // A container's first process is often only `sleep`, and says nothing of the job.
    if (trainer && trainer !== this.root && otherTops.length > 0)
      this.trainerName = jobName(trainer.reading);
    job.name = this.trainerName || job.name;
    if (trainers.some(({ process }) => isInteractive(process.reading))) job.interactive = true;
    if (all.some(({ reading }) => reading.framework)) job.framework = true;
    this.job = job;
  }

  endEvent(time: number): EndEvent {
    const { exitStatus } = this.root.reading;
    const number = (exitStatus ?? 0) & 0x7f;
    const signal = Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
    const exitCode = exitStatus == null || number > 0 ? null : exitStatus >> 8;
    return { kind: 'end', time, job: this.job, exitCode, signal: signal ?? null };
  }
}
