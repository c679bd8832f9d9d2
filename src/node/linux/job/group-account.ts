import { basename } from 'node:path';
import type { JobBytes } from '../../../core/job/memory';
import type { Group } from '../../../core/linux/cgroup';
import { readGroupHeld, readGroupTraffic, type Traffic } from '../../../core/linux/cgroup-usage';
import { parseProcessStat } from '../../../core/linux/process';
import type { TrackedProcess } from '../../../core/processes/table';
import { Counters, perSecond } from '../../../core/rates';
import type { Draft } from '../../source';
import type { Files } from '../files';
import { pidsIn, type Placement } from './placement';

const MAX_GROUPS = 64;

/** Another user's processes hide their figures, but a cgroup that holds just the job tells them. */
export class GroupAccount {
  private placement: Placement | undefined;
  private memoryGroup: Group | undefined;
  private ioGroup: Group | undefined;
  private traffic = new Counters<Traffic | null>();
  private readonly deviceNames = new Map<string, string>();

  constructor(private readonly files: Files) {}

  locate(placement: Placement, members: readonly TrackedProcess[]): void {
    if (placement === this.placement) return;
    if (placement.cgroups !== this.placement?.cgroups) this.traffic = new Counters();
    this.placement = placement;
    const pids = new Set(members.map(({ pid }) => pid));
    const ifOwn = (group: Group | undefined): Group | undefined =>
      group && this.holdsOnly(group, pids) ? group : undefined;
    this.memoryGroup = ifOwn(placement.memoryGroups[0]);
    this.ioGroup = ifOwn(placement.ioGroup);
  }

  memory(): JobBytes | null {
    return this.memoryGroup ? readGroupHeld(this.files.poll, this.memoryGroup) : null;
  }

  /** Returns whether the group's traffic is known. */
  writeTraffic({ values, machine, nowMs }: Draft): boolean {
    // A volume and the disk under it are both listed.
    const isDisk = (device: string): boolean =>
      machine.disks.some(({ id }) => id === this.nameOf(device));
    const traffic = this.ioGroup ? readGroupTraffic(this.files.poll, this.ioGroup, isDisk) : null;
    const change = this.traffic.advance(traffic, nowMs);
    values['job.read'] = perSecond(change, (now) => now?.read);
    values['job.write'] = perSecond(change, (now) => now?.write);
    values['job.readTotal'] = traffic?.read ?? null;
    return traffic !== null;
  }

  private nameOf(device: string): string {
    const name =
      this.deviceNames.get(device) ??
      basename(this.files.linkTarget(`/sys/dev/block/${device}`) ?? '');
    this.deviceNames.set(device, name);
    return name;
  }

  private holdsOnly({ directory }: Group, members: ReadonlySet<number>): boolean {
    const directories = [directory];
    for (const next of directories) {
      const pids = pidsIn(this.files, next);
      if (!pids || directories.length > MAX_GROUPS) return false;
      if (!pids.every((pid) => members.has(pid) || this.isNewChild(pid, members))) return false;
      const below = this.files.list(next).map((name) => `${next}/${name}`);
      directories.push(...below.filter((path) => this.files.exists(`${path}/cgroup.procs`)));
    }
    return true;
  }

  /** Started since the members were listed. */
  private isNewChild(pid: number, members: ReadonlySet<number>): boolean {
    return members.has(parseProcessStat(this.files.read(`/proc/${pid}/stat`))?.parentPid ?? 0);
  }
}
