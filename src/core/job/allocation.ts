import type { Gpu } from '../../shared/machine';

export interface GpuVariables {
  /** CUDA_VISIBLE_DEVICES: counts from 0 among the GPUs that the process can open. */
  visible?: string;
  /** Slurm's, which count among all the node's GPUs. */
  granted?: string;
}

/** Takes these three out of a process's environment, and nothing else. */
export function parseGpuVariables(environ: string): GpuVariables {
  const value = (key: string): string | undefined =>
    new RegExp(`(?:^|\0)${key}=([^\0]*)`).exec(environ)?.[1];
  return {
    visible: value('CUDA_VISIBLE_DEVICES'),
    granted: value('SLURM_STEP_GPUS') ?? value('SLURM_JOB_GPUS'),
  };
}

function indicesIn(list: string): number[] | null {
  return /^\s*\d+\s*(?:,\s*\d+\s*)*$/.test(list) ? [...new Set(list.split(',').map(Number))] : null;
}

function pick(gpus: readonly Gpu[], indices: number[]): Gpu[] | null {
  const picked = indices.flatMap((index) => gpus[index] ?? []);
  return picked.length === indices.length ? picked : null;
}

/**
 * The GPUs that one process was given; null where that is not sure. `sameDevices` says that it
 * can open the same GPUs as we can, as a process in another container may not.
 */
export function allocatedGpus(
  { visible, granted }: GpuVariables,
  gpus: readonly Gpu[],
  sameDevices: boolean,
): readonly Gpu[] | null {
  if (visible !== undefined && /^\s*(?:$|-1|NoDevFiles)/.test(visible)) return [];
  const grant = granted === undefined ? null : indicesIn(granted);
  // Inside the allocation's device cgroup we see only its GPUs, numbered from 0.
  const pool = grant && (grant.length === gpus.length ? gpus : pick(gpus, grant));
  if (visible === undefined) return pool;
  const count = new Set(visible.split(',')).size;
  if (grant) {
    if (count === grant.length) return pool;
    if (pool !== gpus) return null;
  } else if (!sameDevices) return null;

  const indices = indicesIn(visible);
  if (!indices) return count === gpus.length && visible.startsWith('GPU-') ? gpus : null;
  // CUDA numbers the fastest first, which is the driver's order only among equals.
  const ordered = count === gpus.length || gpus.every(({ name }) => name === gpus[0]?.name);
  return ordered ? pick(gpus, indices) : null;
}
