import { doubtAbout, gpusInUse } from '../gpus';
import { NO_LOSS, slack, type Rule } from '../rule';
import { advise, asPercent, cite, citeGpu } from '../wording';

const FULLY_BUSY = 0.85;

export const gpuBound: Rule = (observation) => {
  const gpus = gpusInUse(observation);
  const [slowest] = gpus;
  if (!slowest || slowest.busy < FULLY_BUSY - slack(observation, 'gpu-bound')) return null;
  if (gpus.some((gpu) => doubtAbout(observation, gpu))) return null;
  const subject =
    gpus.length === 1 ? 'The GPU is busy' : `All ${gpus.length} GPUs are busy at least`;
  return {
    cause: 'gpu-bound',
    confidence: observation.job && !observation.job.gpuInferred ? 'high' : 'medium',
    severity: 'ok',
    headline: `${subject} ${asPercent(slowest.busy)} of the time. Nothing else is holding training back.`,
    ...NO_LOSS,
    evidence: [
      ...citeGpu(slowest),
      ...cite(observation, `gpu.${slowest.id}.power`, (watts) => `It draws ${watts}.`),
    ],
    advice: advise(
      'To go faster, give the GPU less to do: mixed precision, torch.compile or a smaller model.',
    ),
  };
};
