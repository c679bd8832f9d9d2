import type { Verdict } from '../../../shared/report';
import type { Observation } from '../observation';
import { withoutLoss } from '../rule';
import { largestStall } from '../waits';
import { advise, cite, citeCpu } from '../wording';

/** What is said of a stretch that holds nothing but start-up. */
export function startingUp(observation: Observation, ended = false): Verdict {
  const stall = largestStall(observation);
  return {
    cause: 'unknown',
    confidence: 'low',
    severity: 'none',
    headline: ended
      ? 'The job ended too soon to be judged.'
      : 'Starting up. Imports and set-up are not judged.',
    ...withoutLoss(observation),
    evidence: [
      ...citeCpu(observation),
      ...(stall && stall.share >= 0.1
        ? cite(
            observation,
            `job.time.${stall.use}`,
            (share) => `Start-up waits ${stall.awaiting} ${share} of the time.`,
          )
        : []),
    ],
    advice: advise(ended && 'A verdict takes about 3 s of training.'),
  };
}
