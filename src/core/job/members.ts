import { computesOnGpu, type GpuAttribution } from '../gpu/attribute';
import type { TrackedProcess } from '../processes/table';
import { NEGLIGIBLE_ACTIVITY } from './candidates';
import { isInterpreter, isLauncher, isShell } from './programs';

/** Beside the ranks a launcher has loggers and trackers, which do a small part of a rank's work. */
const LEAST_SHARE_OF_A_RANK = 0.2;

export interface Trainer {
  process: TrackedProcess;
  workers: TrackedProcess[];
}

export interface JobMembers {
  /** The whole tree, parents before their children. */
  all: TrackedProcess[];
  /** The processes that set its pace, each with the workers that feed it. */
  trainers: Trainer[];
}

export function membersOf(root: TrackedProcess, gpu: GpuAttribution | null): JobMembers {
  const all = root.subtree();
  const onGpu = all.filter((member) => computesOnGpu(gpu, member));
  const topmost = onGpu.filter(
    (member) => !member.ancestors().some((ancestor) => onGpu.includes(ancestor)),
  );
  const trainers = topmost.length > 0 ? topmost : belowLaunchers(root);
  const workersOf = (trainer: TrackedProcess): TrackedProcess[] => {
    // A lone trainer may also be fed from beside it, through a pipeline.
    const above = [trainer, ...trainer.ancestors()];
    return (trainers.length === 1 ? all : trainer.subtree()).filter(
      (member) => !above.includes(member),
    );
  };
  return { all, trainers: trainers.map((process) => ({ process, workers: workersOf(process) })) };
}

/** Even a starved trainer takes a step now and then. A launcher only waits for its children. */
function onlyLaunches({ reading, stirring, activity }: TrackedProcess): boolean {
  if (isLauncher(reading) || isShell(reading)) return true;
  return isInterpreter(reading) ? !stirring : activity < NEGLIGIBLE_ACTIVITY;
}

function ranksAmong(children: TrackedProcess[]): TrackedProcess[] {
  const trees = children.map((child) => {
    const tree = child.subtree();
    const interpreted = tree.some((member) => member.stirring && isInterpreter(member.reading));
    return { child, interpreted, work: tree.reduce((sum, member) => sum + member.activity, 0) };
  });
  if (!trees.some(({ work }) => work >= NEGLIGIBLE_ACTIVITY)) return [];
  const likely = trees.some(({ interpreted }) => interpreted)
    ? trees.filter(({ interpreted }) => interpreted)
    : trees;
  const most = likely.reduce((found, { work }) => Math.max(found, work), 0);
  return likely
    .filter(({ work }) => work >= most * LEAST_SHARE_OF_A_RANK)
    .map(({ child }) => child);
}

function belowLaunchers(root: TrackedProcess): TrackedProcess[] {
  const visited = new Set([root]);
  const trainers = [];
  for (const process of visited) {
    const ranks = onlyLaunches(process) ? ranksAmong(process.children) : [];
    if (ranks.length === 0) trainers.push(process);
    for (const rank of ranks) visited.add(rank);
  }
  return trainers;
}
