import { isBystander } from '../job/programs';
import type { ProcessTable, TrackedProcess } from '../processes/table';
import type { GpuUse } from './use';

export interface GpuAttribution {
  /** By local PID. */
  byPid: Map<number, GpuUse[]>;
  /** The local PIDs that were matched by inference. */
  inferred: Set<number>;
  unresolved: GpuUse[];
}

/**
 * Joins the driver's PIDs to local processes. In a container they are usually the host's, and a
 * local process with the same number is a stranger unless it has a GPU open (`holders`).
 */
export function attributeGpuUse(
  uses: readonly GpuUse[],
  table: ProcessTable,
  holders: ReadonlySet<number> | null,
): GpuAttribution {
  const verified = (pid: number): boolean =>
    table.get(pid) !== undefined && (holders?.has(pid) ?? true);
  const strangers = new Set(
    uses.filter((use) => use.compute && !verified(use.driverPid)).map((use) => use.driverPid),
  );
  const claimed = new Set(uses.map((use) => use.driverPid));
  const unclaimed = [...(holders ?? [])].flatMap((pid) =>
    claimed.has(pid) ? [] : (table.get(pid) ?? []),
  );
  const guesses = pairInStartOrder([...strangers], unclaimed);

  const attribution: GpuAttribution = {
    byPid: new Map(),
    inferred: new Set(guesses.values()),
    unresolved: [],
  };
  for (const use of uses) {
    const pid = verified(use.driverPid) ? use.driverPid : guesses.get(use.driverPid);
    if (pid === undefined) attribution.unresolved.push(use);
    else attribution.byPid.set(pid, [...(attribution.byPid.get(pid) ?? []), use]);
  }
  return attribution;
}

/** Only when the two sides are equal in number: otherwise a neighbour's use could become ours. */
function pairInStartOrder(driverPids: number[], holders: TrackedProcess[]): Map<number, number> {
  // Forked workers inherit the descriptor, monitors open it to look, and launchers to count GPUs.
  const openers = holders.filter(
    ({ reading, parent }) =>
      !isBystander(reading) && !(reading.forked && parent && holders.includes(parent)),
  );
  const leaves = openers.filter(
    ({ children }) => !children.some((child) => openers.includes(child)),
  );
  const local = [openers, leaves].find(({ length }) => length === driverPids.length) ?? [];
  const ascending = driverPids.toSorted((a, b) => a - b);
  return new Map(
    local
      .toSorted((a, b) => a.pid - b.pid)
      .map(({ pid }, index) => [ascending[index] as number, pid]),
  );
}

export function computesOnGpu(gpu: GpuAttribution | null, process: TrackedProcess): boolean {
  return gpu?.byPid.get(process.pid)?.some((use) => use.compute) ?? false;
}
