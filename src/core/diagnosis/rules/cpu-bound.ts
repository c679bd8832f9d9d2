import { format } from '../../../shared/format';
import { ratio } from '../../rates';
import { gpusInUse } from '../gpus';
import { NO_LOSS, slack, type Rule } from '../rule';
import { largestStall } from '../waits';
import { advise, asPercent, cite, citeCpu } from '../wording';

const FULLY_BUSY = 0.85;
/** With every core at work, the job's own loaders put the trainer in the queue now and then. */
const TOLERATED = { queued: 0.45, queuedUnderQuota: 0.1, otherStall: 0.15 };

/** Full cores are good news only while the training thread is the one that gets them. */
export const cpuBound: Rule = (observation) => {
  const { job, mean, timeShare } = observation;
  const give = slack(observation, 'cpu-bound');
  const cores = mean(job ? 'job.cpuLimit' : 'cpu.cores');
  const busy = job ? ratio(mean('job.cpu'), cores) : ratio(mean('cpu.busy'), 100);
  if (busy === null || busy < FULLY_BUSY - give || gpusInUse(observation).length > 0) return null;
  const queued = timeShare('queued');
  const throttled = (mean('job.cpuThrottled') ?? 0) > 0;
  if ((queued ?? 0) > TOLERATED[throttled ? 'queuedUnderQuota' : 'queued'] + give) return null;
  if ((largestStall(observation, 'queued')?.share ?? 0) > TOLERATED.otherStall + give) return null;

  const share = asPercent(Math.min(1, busy));
  return {
    cause: 'cpu-bound',
    confidence: queued === null ? 'low' : 'high',
    severity: 'ok',
    headline:
      queued === null
        ? `The CPU is ${share} busy, and sets the pace.`
        : `The job keeps its ${format(cores, 'cores')} ${share} busy. Nothing else is holding it back.`,
    ...NO_LOSS,
    evidence: [
      ...citeCpu(observation),
      ...cite(observation, 'job.time.running', (time) => `Training computes ${time} of the time.`),
    ],
    advice: advise('To go faster, train on a GPU or on more cores, or make each step cheaper.'),
  };
};
