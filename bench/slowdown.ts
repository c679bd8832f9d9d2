// A shared machine's speed drifts by more than the effect, so the two sides of a pair take short
// turns. Starting afresh for each turn would measure start-up, so all jobs start together, and
// Stallwatch's processes are stopped outside their own job's turns.
import { setTimeout as sleep } from 'node:timers/promises';
import { mean } from 'simple-statistics';
import { isAlive } from '../e2e/support/process-tree';
import { estimateOf } from '../src/core/compare/statistics';
import type { Benchmark } from './benchmark';
import { startPythonJob, type PythonJob } from './python-job';
import type { Stage } from './stage';
import { RUN } from './subjects';

const MOST_PERCENT = 1;
/** Not measured: timers that fell due while Stallwatch was stopped fire now. */
const SETTLE_SECONDS = 0.4;
/** A whole number of sampling intervals. */
const TURN_SECONDS = 2;

type Pace = Record<'stepsPerSecond' | 'cores', number>;

class Runner {
  private readonly paces: Pace[] = [];
  private readonly watchers: number[];

  constructor(private readonly job: PythonJob) {
    this.watchers = job.launcherPids();
    this.signalWatchers('SIGSTOP');
  }

  async takeTurn(): Promise<void> {
    this.signalWatchers('SIGCONT');
    process.kill(this.job.pid, 'SIGUSR1');
    await sleep((SETTLE_SECONDS + TURN_SECONDS) * 1000);
    const logged = await this.job.line('turns', this.paces.length);
    const [stepsPerSecond = NaN, cores = NaN] = logged.split(' ').map(Number);
    this.paces.push({ stepsPerSecond, cores });
    this.signalWatchers('SIGSTOP');
  }

  mean(figure: keyof Pace): number {
    return mean(this.paces.map((pace) => pace[figure]));
  }

  private signalWatchers(signal: NodeJS.Signals): void {
    if (!this.watchers.every(isAlive)) throw new Error('A process of Stallwatch has ended.');
    for (const pid of this.watchers) process.kill(pid, signal);
  }
}

async function startPairs(stage: Stage, count: number, warmUpSeconds: number) {
  const args = [warmUpSeconds, SETTLE_SECONDS, TURN_SECONDS];
  const start = (launcher: string[]) => startPythonJob(stage, 'saturating.py', { args, launcher });
  const jobs = await Promise.all(
    Array.from({ length: count }, () => Promise.all([start([]), start(RUN)])),
  );
  return jobs.map(([bare, watched]) => ({ bare: new Runner(bare), watched: new Runner(watched) }));
}

/** How much slower a job that fills every core runs under `stallwatch run`. */
export const slowdown: Benchmark = async (stage, settings) => {
  if (settings.pairs < 2) throw new Error('An interval takes at least two pairs.');
  const pairs = await startPairs(stage, settings.pairs, settings.warmUpSeconds);
  for (const [index, { bare, watched }] of pairs.entries()) {
    for (let turn = 0; turn < settings.turns; turn++) {
      const order = (index + turn) % 2 === 0 ? [bare, watched] : [watched, bare];
      for (const runner of order) await runner.takeTurn();
    }
    const [without, under] = [bare, watched].map((it) => it.mean('stepsPerSecond').toFixed(1));
    console.log(
      `  ${without} steps/s without, ${under} with, on ${bare.mean('cores').toFixed(2)} cores`,
    );
  }
  // One value a pair: turns of the same two processes are not independent.
  const lossOf = (figure: keyof Pace) => {
    const { mean, interval } = estimateOf(
      pairs.map(({ bare, watched }) => 100 * (1 - watched.mean(figure) / bare.mean(figure))),
    );
    const { low = NaN, high = NaN } = interval ?? {};
    return {
      low,
      high,
      text: `${mean.toFixed(2)}% (95% CI ${low.toFixed(2)} to ${high.toFixed(2)})`,
    };
  };
  console.log(`  CPU time lost by the job: ${lossOf('cores').text}`);
  const { low, high, text } = lossOf('stepsPerSecond');
  const undecided = low <= MOST_PERCENT && high > MOST_PERCENT;
  return [
    {
      what: 'run: slowdown of a job on every core',
      figure: `${text}, ${pairs.length} pairs${undecided ? ': undecided' : ''}`,
      target: `the whole interval ≤ ${MOST_PERCENT}%`,
      met: high <= MOST_PERCENT,
    },
  ];
};
