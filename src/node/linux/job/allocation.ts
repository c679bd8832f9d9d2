import { allocatedGpus, parseGpuVariables, type GpuVariables } from '../../../core/job/allocation';
import type { Trainer } from '../../../core/job/members';
import { parseContainerIds } from '../../../core/linux/container-id';
import type { TrackedProcess } from '../../../core/processes/table';
import type { Draft } from '../../source';
import type { Files } from '../files';

interface Look {
  /** An exec brings a new environment, and a new command line. */
  argv: string[];
  variables?: GpuVariables;
  sameDevices?: boolean;
}

/** Which GPUs the job's environment gives it. */
export class GpuAllocation {
  private readonly looks = new WeakMap<TrackedProcess, Look>();
  private reading = false;

  constructor(private readonly files: Files) {}

  collect({ values, machine: { gpus } }: Draft, trainers: Trainer[]): void {
    if (gpus.length === 0) return;
    const lists = trainers.map(({ process }) => {
      const { variables, sameDevices = false } = this.lookAt(process) ?? {};
      return variables ? allocatedGpus(variables, gpus, sameDevices) : null;
    });
    if (lists.includes(null)) return;
    const given = new Set(lists.flat());
    // A program can change its variables after it starts, and /proc does not show that.
    if (gpus.some((gpu) => values[`job.gpu.${gpu.id}.processes`] && !given.has(gpu))) return;
    for (const gpu of gpus) values[`job.gpu.${gpu.id}.allocated`] = Number(given.has(gpu));
  }

  private lookAt(process: TrackedProcess): Look | undefined {
    const { pid, argv } = process.reading;
    const known = this.looks.get(process);
    // One at a time: the read waits for the process's memory lock.
    if (known?.argv === argv || this.reading) return known;
    const look: Look = { ...known, argv };
    this.looks.set(process, look);
    this.reading = true;
    void this.files.readInBackground(`/proc/${pid}/environ`).then((environ) => {
      const container = (of: number | 'self'): string =>
        parseContainerIds(this.files.read(`/proc/${of}/cgroup`)).join();
      look.variables = environ === null ? undefined : parseGpuVariables(environ);
      look.sameDevices = container(pid) === container('self');
      this.reading = false;
    });
    return look;
  }
}
