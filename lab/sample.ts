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
const SHARDS = 384;
const JOB = `python train.py --source shards --shards ${SHARDS} --workers 2 --threads 2 --progress tqdm`;
const SECONDS = { cached: 14, readingAgain: 36, cachedAgain: 14 };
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
      LAB_SECONDS: `${SECONDS.cached + SECONDS.readingAgain + SECONDS.cachedAgain}`,
      LAB_DATA: workshop.data,
    },
  });
}

/** Trains from the page cache, loses it, and reads one pass from a capped disk to fill it again. */
async function recordStory(out: string, workshop: Workshop, signal: AbortSignal): Promise<void> {
  const pageCache = (action: string) =>
    runToEnd(tool('page_cache', action, join(workshop.data, 'shards')));
  pageCache('load');
  const truth = join(workshop.folder, 'truth');
  const pipe = openTruthPipe(truth);
  const bytesPerSecond = (SHARDS * BATCH_BYTES) / SECONDS.readingAgain;
  const cgroup = createCgroup({ disk: { path: workshop.data, bytesPerSecond } });
  const cli = startJob(out, truth, workshop);
  const [errors, exited] = [text(cli.stderr), once(cli, 'exit')];
  const steps: Told[] = [];
  let evicted: number | null = null;
  try {
    while (cli.exitCode === null && cli.signalCode === null) {
      await sleep(POLL_MS, null, { signal });
      steps.push(...pipe.poll());
      const [first] = steps;
      if (evicted || !first || Date.now() < first.time + SECONDS.cached * 1000) continue;
      for (const pid of familyOf(first.pid)) cgroup.admit(pid);
      pageCache('evict');
      evicted = Date.now();
    }
  } finally {
    cli.kill('SIGTERM');
    await exited;
    await cgroup.remove();
    pipe.close();
  }
  const recovered = steps.filter(({ time }) => time > (evicted ?? Infinity))[SHARDS];
  if (!evicted || !recovered || cli.exitCode !== 0)
    throw new Error(`The job did not finish its story. It said:\n${(await errors).slice(-2000)}`);
  addMark(out, evicted, 'Data dropped from the page cache');
  addMark(out, recovered.time, 'Cached again');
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
