import { computesOnGpu, type GpuAttribution } from '../gpu/attribute';
import type { TrackedProcess } from '../processes/table';
import { NEGLIGIBLE_ACTIVITY } from './candidates';
import { isLauncher, isShell } from './programs';

/** Beside the ranks a launcher has loggers and trackers, which do a small part of a rank's work. */
const LEAST_SHARE_OF_A_RANK = 0.2;

export interface Trainer {
  process: TrackedProcess;
  workers: TrackedProcess[];
}

export interface JobMembers {
  /** The whole tree, parents before their children. */
  all: TrackedProcess[];
  /** The processes that set its pace, each with the workers below it. */
  trainers: Trainer[];
}

export function membersOf(root: TrackedProcess, gpu: GpuAttribution | null): JobMembers {
  const all = root.subtree();
  const onGpu = all.filter((member) => computesOnGpu(gpu, member));
  const topmost = onGpu.filter(
    (member) => !member.ancestors().some((ancestor) => onGpu.includes(ancestor)),
  );
  const trainers = topmost.length > 0 ? topmost : belowLaunchers(root);
  return {
    all,
    trainers: trainers.map((process) => ({ process, workers: process.subtree().slice(1) })),
  };
}

/** A process that does nothing but wait for busy children is only their launcher. */
function belowLaunchers(root: TrackedProcess): TrackedProcess[] {
  const visited = new Set([root]);
  const trainers = [];
  for (const process of visited) {
    const { reading, children, activity } = process;
    const passive = isLauncher(reading) || isShell(reading) || activity < NEGLIGIBLE_ACTIVITY / 2;
    const work = passive
      ? children.map((child) => child.subtree().reduce((sum, member) => sum + member.activity, 0))
      : [];
    const most = work.reduce((a, b) => Math.max(a, b), 0);
    if (most < NEGLIGIBLE_ACTIVITY) trainers.push(process);
    else
      children.forEach(
        (child, index) => (work[index] ?? 0) >= most * LEAST_SHARE_OF_A_RANK && visited.add(child),
      );
  }
  return trainers;
}
