import { format } from '../../../shared/format';
import type { Verdict } from '../../../shared/report';
import { doubtAbout, gpusInUse } from '../gpus';
import type { Observation } from '../observation';
import { NO_LOSS } from '../rule';
import { largestStall } from '../waits';
import { advise, asPercent, cite, citeCpu, citeGpu } from '../wording';

const NOTABLE_STALL = 0.1;

/** Says what was seen, without naming a cause for it. */
function describe(observation: Observation): string {
  const { job, mean, timeShare } = observation;
  const [gpu] = gpusInUse(observation);
  const [stall, running] = [largestStall(observation), timeShare('running')];
  const doubt = gpu && doubtAbout(observation, gpu);
  if (gpu && doubt)
    return `GPU ${gpu.id} is busy ${asPercent(gpu.busy)} of the time, but ${doubt}.`;
  if (stall && stall.share >= NOTABLE_STALL)
    return `The job waits ${stall.awaiting} ${asPercent(stall.share)} of the time.`;
  if (gpu)
    return `GPU ${gpu.id} idles ${asPercent(1 - gpu.busy)} of the time. The cause is not known.`;
  if (running !== null && running < 1 - NOTABLE_STALL)
    return `The job computes only ${asPercent(running)} of the time. What it waits for is not known.`;
  if (running !== null)
    return `No stall found: the job computes ${asPercent(running)} of the time, using ${format(mean('job.cpu'), 'cores')}.`;
  if (mean(job ? 'job.cpu' : 'cpu.busy') === null) return 'There is too little here to tell.';
  return job
    ? 'Neither the disk, memory nor the CPU is at its limit.'
    : 'No resource is at its limit, and no job is being watched.';
}

/** The verdict when no rule gives one. */
export function unknown(observation: Observation): Omit<Verdict, 'recurrence' | 'range'> {
  const stall = largestStall(observation);
  return {
    cause: 'unknown',
    confidence: 'low',
    severity: 'none',
    headline: describe(observation),
    ...NO_LOSS,
    evidence: [
      ...citeCpu(observation),
      ...citeGpu(gpusInUse(observation)[0]),
      ...(stall
        ? cite(
            observation,
            `job.time.${stall.use}`,
            (share) => `Its longest wait is ${stall.awaiting}: ${share} of the time.`,
          )
        : []),
    ],
    advice: advise(
      !observation.job && observation.seconds > 0 && 'Pick a job, to see what its time goes to.',
    ),
  };
}
