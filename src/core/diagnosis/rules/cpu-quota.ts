import { format } from '../../../shared/format';
import { coreUseOf } from '../cores';
import { isWorthMentioning, verdictOn, type Rule } from '../rule';
import { around, gainFrom, gainFromWaits } from '../speedup';
import { costOf, waitIn } from '../waits';
import { advise, asPercent, cite, citeCpu, citeSlowestGpu, citeWait } from '../wording';

export const cpuQuota: Rule = (observation) => {
  const { mean } = observation;
  const cores = coreUseOf(observation);
  if (cores?.heldBy !== 'quota') return null;
  const { allowed, used, threads } = cores;
  const lostShare = costOf(observation, cores.trainerQueued + cores.workersQueued);
  if (!isWorthMentioning(observation, 'cpu-quota', lostShare)) return null;

  const onMachine = mean('cpu.hostCores') ?? mean('cpu.cores') ?? Infinity;
  const gain = gainFromWaits(observation, Math.min(lostShare, 1 - used / onMachine), 'cores');
  const needed = Math.min(onMachine, Math.ceil(allowed * gainFrom(lostShare) - 0.1));
  const fitting = Math.max(1, Math.floor(allowed));
  return verdictOn(observation, {
    cause: 'cpu-quota',
    problem: `A quota of ${format(allowed, 'cores')} holds the job back ${asPercent(lostShare)} of the time`,
    remedy: `Raising it to ${needed}`,
    lostShare,
    speedup: around(gain),
    lostIn: waitIn(observation, 'queued'),
    evidence: [
      ...cite(
        observation,
        'job.cpuThrottled',
        (share) => `It runs out of quota in ${share} of the scheduling periods.`,
      ),
      ...citeWait(observation, 'queued', 'for a core'),
      ...citeCpu(observation),
      ...citeSlowestGpu(observation),
    ],
    advice: advise(
      {
        text: `Raise the limit to ${format(needed, 'cores')}: limits.cpu in Kubernetes, --cpus in Docker.`,
        fix: `docker update --cpus ${needed} CONTAINER`,
      },
      threads > fitting + 0.5 && {
        text: `Libraries size their pools by the machine, not the quota: ${Math.round(threads)} threads share it. If it must stay, use ${fitting}.`,
        fix: `torch.set_num_threads(${fitting})`,
      },
    ),
  });
};
