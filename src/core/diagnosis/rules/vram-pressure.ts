import { gpusInUse } from '../gpus';
import { slack, verdictOn, type Rule } from '../rule';
import { around, gainFrom } from '../speedup';
import { unexplainedIdle } from '../starvation';
import { advise, asBytes, asPercent, citeGpu } from '../wording';

/** Caching allocators fill VRAM in healthy jobs too, so the GPU must also be held back. */
const SATURATED = 0.95;
const HELD_BACK_BELOW = 0.7;

export const vramPressure: Rule = (observation) => {
  const { mean } = observation;
  const give = slack(observation, 'vram-pressure');
  for (const gpu of gpusInUse(observation)) {
    const [used, total] = [mean(`gpu.${gpu.id}.memUsed`), mean(`gpu.${gpu.id}.memTotal`)];
    if (
      used === null ||
      !total ||
      used / total < SATURATED - give / 2 ||
      gpu.busy >= HELD_BACK_BELOW + give
    )
      continue;
    const lostShare = unexplainedIdle(observation, gpu);
    // A GPU that waits for its input would idle however much memory it had.
    if (lostShare < (1 - gpu.busy) / 2) continue;
    const others = used - (mean(`job.gpu.${gpu.id}.memUsed`) ?? Infinity);
    return verdictOn(observation, {
      cause: 'vram-pressure',
      // A training thread that never rests may simply be too slow to feed the GPU.
      confidence: (observation.timeShare('running') ?? 1) < 0.9 ? 'medium' : 'low',
      problem: `GPU ${gpu.id}’s memory is ${asPercent(used / total)} full, and it idles ${asPercent(1 - gpu.busy)} of the time. Lack of VRAM may be what holds it back`,
      remedy: 'If so, making room',
      lostShare,
      speedup: around(gainFrom(lostShare)),
      evidence: [
        {
          text: `${asBytes(used)} of its ${asBytes(total)} is in use.`,
          metrics: [`gpu.${gpu.id}.memUsed`],
        },
        ...citeGpu(gpu),
      ],
      advice: advise(
        others > total / 10 &&
          `Other processes hold ${asBytes(others)} on this GPU. Move or end them.`,
        'To be sure, check that torch.cuda.memory_stats()["num_alloc_retries"] rises. If it does not, the allocator is only caching, and the training loop is what starves the GPU.',
        {
          text: 'Train in mixed precision, or checkpoint activations, to make room for a larger batch.',
          fix: 'with torch.autocast("cuda", dtype=torch.bfloat16):',
        },
        'If the model is offloaded to RAM, shard it over more GPUs or use one with more memory.',
      ),
    });
  }
  return null;
};
