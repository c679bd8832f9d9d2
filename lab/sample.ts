import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DIST, ROOT } from '../scripts/paths.mjs';
import { reportOn } from '../src/core/report';
import { withoutPrivateIn } from '../src/node/export/private-text';
import { writeRecordingFile } from '../src/node/store/copy';
import { addMark } from '../src/node/store/edit';
import { openRecordingFile } from '../src/node/store/reader';
import { ALL_TIME } from '../src/shared/frame';
import { createCgroup } from '../test/support/cgroup';
import { familyOf, pinned } from './harness/processes';
import { openTruthPipe, type Told } from './harness/truth-pipe';
import { PYTHON, runToEnd, tool, type Workshop } from './harness/workshop';
import { BATCH_BYTES } from './scenarios/cpu';

export const SAMPLE_PATH = join(ROOT, 'assets/sample.stall');
const TITLE = 'Sample: a job loses its cached data';
const HOST = 'lab';
const JOB = 'python train.py --source shards --shards 384 --workers 2 --threads 2 --progress tqdm';
/** From the first step. */
const SECONDS = { evicted: 14, cachedAgain: 50, end: 64 };
const SLOWED_TO = 0.2;
const POLL_MS = 250;

/** Under a neutral host name, with nothing on its command line that says where things are. */
function startJob(out: string, truth: string, workshop: Workshop) {
  const [program, ...args] = pinned(2, [
    ...['unshare', '--uts', 'sh', '-c', `hostname ${HOST} && exec "$@"`, 'sh'],
    ...[process.execPath, join(DIST, 'cli.cjs'), 'run', '--out', out, '--', ...JOB.split(' ')],
  ]);
  return spawn(program!, args, {
    cwd: join(ROOT, 'lab/jobs'),
    stdio: ['ignore', 'ignore', 'pipe'],
    env: {
      ...process.env,
      PATH: `${dirname(PYTHON)}:${process.env.PATH}`,
      LAB_TRUTH: truth,
      LAB_SECONDS: `${SECONDS.end}`,
      LAB_DATA: workshop.data,
    },
  });
}

/** Trains from the page cache, then from a capped disk, and then from the cache again. */
async function recordStory(out: string, workshop: Workshop, signal: AbortSignal): Promise<void> {
  const pageCache = (action: string) =>
    runToEnd(tool('page_cache', action, join(workshop.data, 'shards')));
  pageCache('load');
  const truth = join(workshop.folder, 'truth');
  const pipe = openTruthPipe(truth);
  const cli = startJob(out, truth, workshop);
  const [errors, exited] = [text(cli.stderr), once(cli, 'exit')];
  const steps: Told[] = [];
  async function trainFor(seconds: number): Promise<number> {
    while (Date.now() < (steps[0]?.time ?? Infinity) + seconds * 1000) {
      if (cli.exitCode !== null || cli.signalCode !== null)
        throw new Error(`The job stopped early. Its output ended:\n${(await errors).slice(-2000)}`);
      await sleep(POLL_MS, null, { signal });
      steps.push(...pipe.poll());
    }
    return Date.now();
  }

  let cgroup;
  try {
    const evicted = await trainFor(SECONDS.evicted);
    const bytesPerSecond = (SLOWED_TO * BATCH_BYTES * steps.length) / SECONDS.evicted;
    cgroup = createCgroup({ disk: { path: workshop.data, bytesPerSecond } });
    for (const pid of familyOf(steps[0]!.pid)) cgroup.admit(pid);
    pageCache('evict');
    const cachedAgain = await trainFor(SECONDS.cachedAgain);
    pageCache('load');
    await trainFor(SECONDS.end - 1);
    await exited;
    addMark(out, evicted, 'Data dropped from the page cache');
    addMark(out, cachedAgain, 'Data read back into RAM');
  } finally {
    cli.kill('SIGTERM');
    await exited;
    await cgroup?.remove();
    pipe.close();
  }
}

/** Replaces the recording that the app ships. */
export async function takeSample(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const [raw, clean] = [join(workshop.folder, 'raw.stall'), join(workshop.folder, 'clean.stall')];
  await recordStory(raw, workshop, signal);
  const archive = withoutPrivateIn(openRecordingFile(raw), ALL_TIME);
  const { verdict, findings } = reportOn(archive, ALL_TIME);
  const stray = [verdict, ...findings].find(({ cause }) => cause !== 'disk-read');
  if (stray)
    throw new Error(`Take the sample again on a quiet machine. This take says: ${stray.headline}`);
  await writeRecordingFile(archive, ALL_TIME, clean, TITLE);
  fs.writeFileSync(SAMPLE_PATH, fs.readFileSync(clean));
}
