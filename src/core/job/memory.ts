import type { MemoryRollup } from '../linux/process';
import type { ProcessReading } from '../processes/reading';

/** By PID; null for a process that could not be read. */
export type MemorySweep = ReadonlyMap<number, MemoryRollup | null>;

type Member = Pick<ProcessReading, 'pid' | 'residentBytes' | 'forked'>;

const OUTDATED_BY = 0.05;

/** The swept PSS, carried forward by what has changed since. */
export function estimateJobMemory(sweep: MemorySweep, members: readonly Member[]): number | null {
  if (![...sweep.values()].some(Boolean)) {
    // A lone process shares nothing with the rest of its job.
    return members.length === 1 ? (members[0]?.residentBytes ?? null) : null;
  }
  const alive = new Set(members.map(({ pid }) => pid));
  let bytes = 0;
  for (const [pid, rollup] of sweep) {
    // The pages that a finished worker shared stay with those it shared them with.
    if (rollup) bytes += rollup.proportionalBytes - (alive.has(pid) ? 0 : rollup.privateBytes);
  }
  const growths = members.map(({ pid, residentBytes, forked }) => {
    const swept = sweep.get(pid);
    // All that a new fork has resident is its parent's.
    if (!swept) return forked ? 0 : (residentBytes ?? 0);
    return (residentBytes ?? swept.residentBytes) - swept.residentBytes;
  });
  const shrinkage = growths.reduce((least, growth) => Math.min(least, growth), 0);
  // Several processes growing may be mapping the same pages, so only the largest change is sure.
  return Math.max(
    0,
    bytes + shrinkage + growths.reduce((most, growth) => Math.max(most, growth), 0),
  );
}

export function isSweepOutdated(sweep: MemorySweep, members: readonly Member[]): boolean {
  if (sweep.size !== members.length || members.some(({ pid }) => !sweep.has(pid))) return true;
  let [moved, total] = [0, 0];
  for (const { pid, residentBytes } of members) {
    const swept = sweep.get(pid);
    if (!swept || residentBytes === null) continue;
    moved += Math.abs(residentBytes - swept.residentBytes);
    total += swept.residentBytes;
  }
  return moved > total * OUTDATED_BY;
}
