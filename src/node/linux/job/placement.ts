import {
  locateGroups,
  readLimits,
  type CgroupLimits,
  type Group,
} from '../../../core/linux/cgroup';
import { toCount } from '../../../core/linux/fields';
import { parseExit } from '../../../core/linux/process';
import { ABOUT_A_SECOND_MS } from '../../../shared/frame';
import type { Files } from '../files';
import type { Host } from '../host';

/** A limit can be changed in place, as `docker update` does. */
const LIMITS_PERIOD_MS = 4000;
/** A launcher moves a job, and then sets its limits, in its first moments. */
const SETTLING_MS = 2000;

export interface Placement extends CgroupLimits {
  /** The text of /proc/PID/cgroup. */
  cgroups: string;
  /** Its own group, then the ancestors. */
  memoryGroups: Group[];
  ioGroup: Group | undefined;
}

/** The processes in one group, without those in the groups below it. */
export function pidsIn(files: Files, directory: string): number[] | null {
  const lines = files.read(`${directory}/cgroup.procs`)?.split('\n');
  return lines?.flatMap((line) => toCount(line) ?? []) ?? null;
}

/** Where the job stands among the cgroups. The same object is returned until it is read again. */
export class PlacementWatch {
  private placement: Placement | undefined;
  private checkedAtMs = -Infinity;
  private readAtMs = -Infinity;
  private movedAtMs = -Infinity;

  constructor(private readonly host: Host) {}

  of(pid: number | undefined, nowMs: number): Placement {
    const { poll } = this.host.files;
    const known = this.placement;
    const settling = this.checkedAtMs - this.movedAtMs < SETTLING_MS;
    if (known && !settling && nowMs - this.checkedAtMs < ABOUT_A_SECOND_MS) return known;
    this.checkedAtMs = nowMs;
    const cgroups = poll(`/proc/${pid}/cgroup`) ?? '';
    // Version 1 shows a process that is ending in the top group.
    if (known && cgroups !== known.cgroups && parseExit(poll(`/proc/${pid}/stat`))) return known;
    if (cgroups !== known?.cgroups) this.movedAtMs = nowMs;
    else if (!settling && nowMs - this.readAtMs < LIMITS_PERIOD_MS) return known;
    this.readAtMs = nowMs;
    const mounts = this.host.mounts(nowMs);
    return (this.placement = {
      ...readLimits(poll, cgroups, mounts),
      cgroups,
      memoryGroups: locateGroups(cgroups, mounts, 'memory'),
      ioGroup: locateGroups(cgroups, mounts, 'blkio')[0],
    });
  }
}
