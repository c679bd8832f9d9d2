import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DIST } from '../../scripts/paths.mjs';
import { openRecordingFile } from '../../src/node/store/reader';
import { ALL_TIME } from '../../src/shared/frame';
import type { Fixture, Truth } from '../fixture';
import type { Scenario, Setup } from '../scenario';
import { jobCommand, withSmallMount } from './commands';
import { provideGpus } from './gpus';
import { familyOf, isAlive } from './processes';
import { openSurroundings } from './surroundings';
import { openTruthPipe, type Told } from './truth-pipe';
import { runToEnd, tool, type Workshop } from './workshop';

const TRAINING_SECONDS = { planted: 10, 'look-alike': 8, twin: 7 };
const POLL_MS = 250;
const START_UP_LIMIT_MS = 90_000;
/** A job that has not ended this long after its time is hung, and is ended as its user would. */
const GRACE_MS = 3000;

/** Runs the scenario under `stallwatch run`. Only the job goes inside the limits. */
export async function runScenario(
  scenario: Scenario,
  healthyRate: number,
  workshop: Workshop,
  signal?: AbortSignal,
): Promise<Fixture> {
  const setup = scenario.setup(healthyRate);
  const seconds = setup.seconds ?? TRAINING_SECONDS[scenario.role];
  preparePageCache(setup, workshop);
  const folder = fs.mkdtempSync(join(workshop.folder, 'run-'));
  const [out, truthPath] = [join(folder, 'run.stall'), join(folder, 'truth')];
  const pipe = openTruthPipe(truthPath);
  const surroundings = await openSurroundings(workshop, setup.cores);
  const gpus = provideGpus(setup, workshop.cudaDevices, surroundings.startNeighbour);
  try {
    const job = jobCommand({ ...setup, flags: { ...setup.flags, ...gpus.flags } });
    const [program, ...args] = withSmallMount(setup, [
      ...[process.execPath, join(DIST, 'cli.cjs'), 'run', '--out', out, '--'],
      ...surroundings.impose(setup).wrap(job).flat(),
    ]);
    const cli = spawn(program!, args, {
      cwd: folder,
      stdio: ['ignore', 'ignore', 'pipe'],
      env: {
        ...process.env,
        ...gpus.env,
        LAB_TRUTH: truthPath,
        LAB_SECONDS: `${seconds}`,
        LAB_DATA: workshop.data,
        LAB_SERVER: surroundings.server,
      },
    });
    const [errors, exited] = [text(cli.stderr), once(cli, 'exit')];

    const told: Told[] = [];
    let onset: number | null = null;
    const launched = Date.now();
    try {
      while (cli.exitCode === null && cli.signalCode === null) {
        await sleep(POLL_MS, null, { signal });
        const news = pipe.poll();
        told.push(...news);
        gpus.update?.(news);
        const first = told.find(({ kind }) => kind === 'step');
        const deadline = first
          ? first.time + seconds * 1000 + GRACE_MS
          : launched + START_UP_LIMIT_MS;
        if (Date.now() > deadline) break;
        if (first && !onset && Date.now() >= first.time + (setup.onsetSeconds ?? Infinity) * 1000) {
          onset = Date.now();
          const cgroup = surroundings.impose(setup.later ?? {});
          for (const pid of familyOf(first.pid)) cgroup.admit(pid);
        }
      }
    } finally {
      const trainer = told.find(({ kind }) => kind === 'step')?.pid;
      const family = trainer && isAlive(trainer) ? familyOf(trainer) : [];
      cli.kill('SIGTERM');
      await exited;
      // A deadlocked worker outlives its parent.
      for (const pid of family.filter(isAlive)) process.kill(pid, 'SIGKILL');
    }

    const truth = truthOf(scenario, [...told, ...pipe.poll()], onset);
    const fault = faultOf(scenario, truth, seconds, cli.exitCode);
    if (fault) throw new Error(`${fault}. Its output ended:\n${(await errors).slice(-2000)}`);
    const { recording, machine } = openRecordingFile(out).read(ALL_TIME);
    return { history: recording.toHistory(), machine, simulated: gpus.simulated, truth };
  } finally {
    await surroundings.close();
    gpus.dispose?.();
    pipe.close();
    fs.rmSync(folder, { recursive: true });
  }
}

function preparePageCache({ data = {}, coldStart }: Setup, workshop: Workshop): void {
  for (const [folder, action] of Object.entries(data)) {
    runToEnd(tool('page_cache', action, join(workshop.data, folder)));
  }
  if (coldStart) runToEnd(tool('page_cache', 'evict', workshop.libraries));
}

function truthOf({ expected, runsOut }: Scenario, told: Told[], onset: number | null): Truth {
  const timesOf = (kind: string) =>
    told
      .filter((it) => it.kind === kind)
      .map(({ time }) => time)
      .sort((a, b) => a - b);
  const steps = timesOf('step');
  const last = steps.at(-1) ?? null;
  return {
    steps,
    gaps: timesOf('gap'),
    onset: expected === 'hang' ? last : onset,
    exhaustion: runsOut ? last : null,
  };
}

/** A run that did not do what its label says would be scored against a falsehood. */
function faultOf(
  { expected, runsOut }: Scenario,
  { steps }: Truth,
  seconds: number,
  status: number | null,
) {
  if (steps.length < 2) return 'The job never trained';
  const finished = steps.at(-1)! - steps[0]! >= seconds * 1000 - POLL_MS;
  if (runsOut || expected === 'hang') return finished ? 'The job should have stopped early' : null;
  return finished ? null : `The job stopped early, with status ${status}`;
}
