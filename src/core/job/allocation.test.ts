import { expect, it } from 'vitest';
import { allocatedGpus, parseGpuVariables } from './allocation';

function allocated(environment: string, names: string, sameDevices = true) {
  const gpus = [...names].map((name, index) => ({ id: String(index), name, driver: null }));
  const variables = parseGpuVariables(environment.replaceAll(' ', '\0'));
  return (
    allocatedGpus(variables, gpus, sameDevices)
      ?.map(({ id }) => id)
      .join() ?? null
  );
}

it.each([
  ['HOME=/ MY_CUDA_VISIBLE_DEVICES=1', 'AAAA', null],
  ['CUDA_VISIBLE_DEVICES= HOME=/', 'AAAA', ''],
  ['CUDA_VISIBLE_DEVICES=-1', 'AB', ''],
  ['HOME=/ CUDA_VISIBLE_DEVICES=1,3', 'AAAA', '1,3'],
  ['CUDA_VISIBLE_DEVICES=0', 'AB', null],
  ['CUDA_VISIBLE_DEVICES=5', 'AA', null],
  ['CUDA_VISIBLE_DEVICES=GPU-8932f937', 'AA', null],
  ['CUDA_VISIBLE_DEVICES=GPU-8932f937', 'A', '0'],
  ['SLURM_JOB_GPUS=1,2,3 SLURM_STEP_GPUS=2', 'AAAA', '2'],
  // Slurm's device cgroup, seen from outside and from inside.
  ['SLURM_JOB_GPUS=2,3 CUDA_VISIBLE_DEVICES=0,1', 'AAAA', '2,3'],
  ['SLURM_JOB_GPUS=2,3 CUDA_VISIBLE_DEVICES=0,1', 'AA', '0,1'],
  ['SLURM_JOB_GPUS=1,2 CUDA_VISIBLE_DEVICES=1', 'AAAA', null],
])('%s among the GPUs %s gives %j', (environment, names, expected) => {
  expect(allocated(environment, names)).toBe(expected);
});

it('does not trust another container’s numbering', () => {
  expect(allocated('CUDA_VISIBLE_DEVICES=0', 'AA', false)).toBeNull();
});
