import type { MemoryRollup, ResidentMemory } from '../linux/process';
import { ratio } from '../rates';

export interface MemberMemory extends ResidentMemory {
  pid: number;
  parentPid: number;
  forked: boolean;
  minorFaults: number;
}

/** A member's own figures, and the kernel's account of its sharing at that moment. */
export interface SweptMember {
  member: MemberMemory;
  rollup: MemoryRollup;
}

export interface JobBytes {
  total: number;
  held: number;
}

/** How to get from a member's resident sizes to its part of the job's memory. */
interface Sharing {
  /** Anonymous bytes that other members are counted for. */
  overlap: number;
  /** What stays with those others when it ends. */
  bequest: number;
  sharedShare: number;
  fileShare: number;
  swept?: MemberMemory;
}

/** A change too small to be worth a sweep. */
const SLIGHT = { bytes: 2 ** 21, ofHeld: 0.005, ofResident: 0.05 };

const sum = <Item>(items: Iterable<Item>, pick: (item: Item) => number): number =>
  [...items].reduce((total, item) => total + pick(item), 0);

function sharingOf({ member, rollup }: SweptMember): Sharing {
  const share = (part: number, whole: number): number => Math.min(1, ratio(part, whole) ?? 1);
  return {
    overlap: rollup.anonymousBytes - rollup.proportional.anonymous,
    bequest: Math.max(0, rollup.proportional.anonymous - rollup.privateDirtyBytes),
    sharedShare: share(rollup.proportional.shared, member.shared),
    fileShare: share(rollup.proportional.file, member.file),
    swept: member,
  };
}

/**
 * The job's memory between sweeps. A new anonymous page is always private, so growth is followed
 * exactly in any number of processes; sweeps only tell how much of the rest is shared.
 */
export class MemoryEstimate {
  private sharing = new Map<number, Sharing>();
  private bequeathed = 0;
  private sameMembers = false;
  /** Bytes copied on write for each page fault, up to each of the last two sweeps. */
  private copiedPerFault = [0, 0];

  constructor(private readonly pageBytes: number) {}

  estimate(members: readonly MemberMemory[]): JobBytes {
    this.keepUpWith(members);
    let [held, files] = [this.bequeathed, 0];
    for (const member of members) {
      const { overlap, sharedShare, fileShare } = this.sharing.get(member.pid) as Sharing;
      held += Math.max(0, member.anonymous - overlap) + member.shared * sharedShare;
      files += member.file * fileShare;
    }
    // Copying changes no resident size. One burst of it says nothing of what follows; two do.
    const copied = Math.min(...this.copiedPerFault) * this.faultsSinceSweep(members);
    held += Math.min(copied, this.overlap());
    return { held: Math.round(held), total: Math.round(held + files) };
  }

  /** Returns whether the sweep told anything that the estimate would have missed. */
  correct(sweep: readonly SweptMember[]): boolean {
    const members = sweep.map(({ member }) => member);
    const lastRate = this.copiedPerFault[1] ?? 0;
    this.copiedPerFault = [0, 0];
    const expected = this.estimate(members);
    const [comparable, overlap, faults] = [
      this.sameMembers,
      this.overlap(),
      this.faultsSinceSweep(members),
    ];
    this.sharing = new Map(sweep.map((swept) => [swept.member.pid, sharingOf(swept)]));
    this.bequeathed = 0;
    this.sameMembers = true;
    const { held, total } = this.estimate(members);
    const rate = ratio(Math.max(0, overlap - this.overlap()), faults) ?? 0;
    if (comparable) this.copiedPerFault = [lastRate, Math.min(this.pageBytes, rate)];
    return (
      Math.abs(held - expected.held) > Math.max(SLIGHT.bytes, held * SLIGHT.ofHeld) ||
      Math.abs(total - expected.total) > total * SLIGHT.ofResident
    );
  }

  /** Whether something has happened that may have changed what is shared. */
  isInDoubt(members: readonly MemberMemory[]): boolean {
    if (!this.sameMembers) return true;
    const remapped = sum(members, ({ pid, shared, file }) => {
      const swept = this.sharing.get(pid)?.swept;
      return swept ? Math.abs(shared - swept.shared) + Math.abs(file - swept.file) : 0;
    });
    const resident = sum(members, ({ anonymous, shared, file }) => anonymous + shared + file);
    const mayBeCopied = Math.min(this.overlap(), this.faultsSinceSweep(members) * this.pageBytes);
    return mayBeCopied > SLIGHT.bytes || remapped > resident * SLIGHT.ofResident;
  }

  private overlap(): number {
    return sum(this.sharing.values(), ({ overlap }) => overlap);
  }

  private faultsSinceSweep(members: readonly MemberMemory[]): number {
    return sum(members, ({ pid, minorFaults }) =>
      Math.max(0, minorFaults - (this.sharing.get(pid)?.swept?.minorFaults ?? minorFaults)),
    );
  }

  private keepUpWith(members: readonly MemberMemory[]): void {
    if (members.length === this.sharing.size && members.every(({ pid }) => this.sharing.has(pid)))
      return;
    this.sameMembers = false;
    const alive = new Map(members.map((member) => [member.pid, member]));
    for (const [pid, { bequest }] of this.sharing) {
      if (alive.has(pid)) continue;
      this.bequeathed += bequest;
      this.sharing.delete(pid);
    }
    for (const { pid, parentPid, forked, anonymous } of members) {
      if (this.sharing.has(pid)) continue;
      // A new fork starts with its parent's pages, and maps its parent's files again.
      const parent = forked ? alive.get(parentPid) : undefined;
      const share = parent ? 0 : 1;
      const overlap = Math.min(anonymous, parent?.anonymous ?? 0);
      this.sharing.set(pid, { overlap, bequest: 0, sharedShare: share, fileShare: share });
    }
  }
}
