import type { Values } from '../../shared/metrics';
import { percent, ratio } from '../rates';
import type { Trainer } from './members';
import type { Role, Scheduled } from './time-ledger';

/** Beside those that do the work, a process has threads and children that log and keep time. */
const LEAST_SHARE_OF_THE_BUSIEST = 0.15;
const NEGLIGIBLE_CORES = 0.004;

export interface CountedThread extends Scheduled {
  role: Role;
}

const ready = ({ running, queued }: Scheduled): number => running + queued;
const total = (threads: Scheduled[], share: (thread: Scheduled) => number): number =>
  threads.reduce((sum, thread) => sum + share(thread), 0);

function countBusy(loads: number[]): number {
  const busiest = loads.reduce((most, load) => Math.max(most, load), 0);
  const least = Math.max(NEGLIGIBLE_CORES, busiest * LEAST_SHARE_OF_THE_BUSIEST);
  return loads.filter((load) => load >= least).length;
}

/** Of the time that these threads were ready, the share without a core. */
export function queuedShareOf(threads: Scheduled[]): number | null {
  return ratio(
    total(threads, ({ queued }) => queued),
    total(threads, ready),
  );
}

export const computeThreadsAmong = (threads: CountedThread[]): CountedThread[] =>
  threads.filter(({ role }) => role === 'compute' || role === 'spinner');

/** How a trainer's work is spread over its own threads and its workers. */
export function takeCensus(
  { process, workers }: Trainer,
  main: Scheduled | null,
  threads: CountedThread[],
): Values {
  const loaders = threads.filter(({ role }) => role === 'loader');
  const feeders = threads.filter(({ role }) => role === 'loader' || role === 'worker');
  const loaderCpu = total(loaders, ({ running }) => running);
  const { cpuCores, cpuCoresWithReaped } = process.rates;
  const reaped = (cpuCoresWithReaped ?? 0) - (cpuCores ?? 0);
  const workerCpu = workers.reduce(
    (sum, { rates }) => sum + (rates.cpuCoresWithReaped ?? 0),
    loaderCpu + reaped,
  );
  const workerThreads = countBusy(loaders.map(ready));
  const count = workerThreads + countBusy(workers.map(({ activity }) => activity));
  return {
    'job.trainer.cpu': cpuCores === null ? null : Math.max(0, cpuCores - loaderCpu),
    'job.trainer.threads': main && countBusy([main, ...computeThreadsAmong(threads)].map(ready)),
    'job.workers': count,
    'job.workerThreads': workerThreads,
    'job.workerCpu': workerCpu,
    'job.workerBusy': percent(workerCpu + total(feeders, ({ queued }) => queued), count),
    'job.workerQueued': main && percent(queuedShareOf(feeders), 1),
  };
}
