import { computesOnGpu, type GpuAttribution } from '../gpu/attribute';
import type { ProcessTable, TrackedProcess } from '../processes/table';
import {
  isBystander,
  isInteractive,
  isInterpreter,
  isJobHost,
  isLauncher,
  isShell,
} from './programs';

/** In cores. Below this a process is only ticking over. */
export const NEGLIGIBLE_ACTIVITY = 0.02;

export interface Candidate {
  root: TrackedProcess;
  activity: number;
  own: boolean;
  gpu: boolean;
  framework: boolean;
  interpreter: boolean;
}

/** Climbs from a worker to its launcher, stopping below a shell, an editor or a notebook server. */
export function rootOf(
  process: TrackedProcess,
  stopBelow: ReadonlySet<TrackedProcess>,
): TrackedProcess {
  let root = process;
  let skippedShell = false;
  for (const ancestor of process.ancestors()) {
    const { reading } = ancestor;
    // A kernel is a job by itself, whatever started it.
    if (isInteractive(root.reading) && !root.reading.forked && !isLauncher(reading)) break;
    if (stopBelow.has(ancestor) || isJobHost(reading)) break;
    if (isShell(reading)) {
      // Launchers often start each rank through a wrapper script.
      skippedShell = true;
      continue;
    }
    const sameProgram =
      isInterpreter(reading) ||
      (root.reading.forked === true && root.reading.name === reading.name);
    if (!isLauncher(reading) && (skippedShell || !sameProgram)) break;
    root = ancestor;
    skippedShell = false;
  }
  return root;
}

/** Orders by kind alone: the user's own, then on a GPU, then what is likelier to be training. */
export function compareKind(a: Candidate, b: Candidate): number {
  const first = (['own', 'gpu', 'framework', 'interpreter'] as const).find(
    (trait) => a[trait] !== b[trait],
  );
  return first ? Number(b[first]) - Number(a[first]) : 0;
}

export function describeCandidate(root: TrackedProcess, gpu: GpuAttribution | null): Candidate {
  const tree = root.subtree();
  return {
    root,
    activity: tree.reduce((sum, member) => sum + member.activity, 0),
    own: root.reading.own,
    gpu: tree.some((member) => computesOnGpu(gpu, member)),
    framework: tree.some((member) => member.reading.framework),
    interpreter: tree.some((member) => isInterpreter(member.reading)),
  };
}

/** The process trees that are at work, likeliest first. `self` is Stallwatch's own process. */
export function findCandidates(
  table: ProcessTable,
  gpu: GpuAttribution | null,
  self: TrackedProcess | undefined,
): Candidate[] {
  // Whatever started Stallwatch may start jobs too, but is not one.
  const aboveUs = new Set(self?.ancestors());
  const ours = new Set(self?.subtree());
  const roots = new Set<TrackedProcess>();
  for (const process of table.all()) {
    const { reading } = process;
    if (process.activity < NEGLIGIBLE_ACTIVITY && !computesOnGpu(gpu, process)) continue;
    if (
      reading.kernel ||
      reading.pid === 0 ||
      reading.state === 'zombie' ||
      ours.has(process) ||
      aboveUs.has(process)
    )
      continue;
    if (isBystander(reading) || isJobHost(reading) || isShell(reading)) continue;
    roots.add(rootOf(process, aboveUs));
  }
  return [...roots]
    .map((root) => describeCandidate(root, gpu))
    .sort((a, b) => compareKind(a, b) || b.activity - a.activity);
}
