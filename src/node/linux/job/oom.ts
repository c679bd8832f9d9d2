import { constants } from 'node:os';
import { readOomKills } from '../../../core/linux/cgroup-usage';
import { parsePaging } from '../../../core/linux/memory';
import { parseExit } from '../../../core/linux/process';
import type { ProcessReading } from '../../../core/processes/reading';
import type { TrackedProcess } from '../../../core/processes/table';
import { rise } from '../../../core/rates';
import type { OomKill } from '../../source';
import type { Host } from '../host';
import { pidsIn, type Placement } from './placement';

/** The kernel kills the largest process, and sizes may have moved this much since the last look. */
const ABOUT_AS_LARGE = 0.5;

const largest = (readings: readonly ProcessReading[]): number =>
  readings.reduce((most, { residentBytes }) => Math.max(most, residentBytes ?? 0), 0);

/** Tells the kernel's killing of a member from an ordinary exit, and from a stranger's killing. */
export class OomWatch {
  private placement: Placement | undefined;
  private members: ProcessReading[] = [];
  /** The others under the job's memory limit; null where it has none. */
  private neighbours: Set<number> | null = null;
  private machineKills: number | null;
  private groupKills: number | null = null;

  constructor(private readonly host: Host) {
    this.machineKills = host.latest.oomKills;
  }

  /** Takes note of the job as it is now, for the next check. */
  remember(placement: Placement, members: readonly TrackedProcess[]): void {
    const { files } = this.host;
    this.members = members.map(({ reading }) => reading).filter(({ state }) => state !== 'zombie');
    if (placement === this.placement) return;
    const { cgroups, memoryGroups, memory } = placement;
    if (cgroups !== this.placement?.cgroups)
      this.groupKills = readOomKills(files.read, memoryGroups);
    this.placement = placement;
    const pids = memory && memoryGroups[0] && pidsIn(files, memoryGroups[0].directory);
    this.neighbours = pids ? new Set(pids) : null;
    for (const { pid } of members) this.neighbours?.delete(pid);
  }

  /** `ended` are the machine's processes that the latest scan found gone. */
  check(ended: readonly ProcessReading[]): OomKill | null {
    const { files, latest } = this.host;
    // The frame's count was read before the scan, so it may be older than a death.
    const lost = ended.some(({ pid }) => this.members.some((member) => member.pid === pid));
    const machineKills = lost ? parsePaging(files.poll('/proc/vmstat')).oomKills : latest.oomKills;
    const onMachine = rise(this.machineKills, machineKills);
    this.machineKills = machineKills;
    if (onMachine === 0 || (onMachine === null && !lost)) return null;

    const groupKills = readOomKills(files.read, this.placement?.memoryGroups ?? []);
    const inGroup = rise(this.groupKills, groupKills);
    this.groupKills = groupKills;
    const kills = inGroup ?? onMachine;
    return kills && this.lostAMember(kills, ended) ? { certain: inGroup !== null } : null;
  }

  private lostAMember(kills: number, ended: readonly ProcessReading[]): boolean {
    const suspects = [];
    // Looked at afresh, since a large victim takes seconds to give its memory back.
    for (const member of this.members) {
      const exit = parseExit(this.host.files.read(`/proc/${member.pid}/stat`));
      if (exit?.status === constants.signals.SIGKILL) return true;
      if (exit?.status === null) suspects.push(member);
    }
    if (suspects.length === 0) return false;
    if (this.neighbours?.size === 0) return true;
    const bytes = largest(suspects);
    const strangers = ended.filter(
      ({ pid, residentBytes }) =>
        (this.neighbours?.has(pid) ?? !this.members.some((member) => member.pid === pid)) &&
        (residentBytes ?? 0) >= bytes * ABOUT_AS_LARGE,
    );
    return strangers.length < kills && bytes >= largest(this.members) * ABOUT_AS_LARGE;
  }
}
