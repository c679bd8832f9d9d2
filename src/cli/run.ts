import { setTimeout as delay } from 'node:timers/promises';
import { parseStepPattern } from '../core/steps/step-pattern';
import { checkMonitorFlags, UsageError } from '../node/flags';
import { StartError, type StartJob } from '../node/relay/job';
import { checkRecordingPath } from '../node/store/paths';
import type { Report } from '../shared/report';
import { prepareJsonOutput } from './json-output';
import { takeOwnName } from './own-name';
import { RecorderLink, type Outcome } from './recorder-link';
import type { RecorderSettings } from './recorder-protocol';
import { asWarning, warn } from './warn';

export interface RunFlags {
  out?: string;
  json?: string;
  interval?: string;
  data?: string;
  stepPattern?: string;
}

/** The last steps are in the last output, but the recording must not wait for a slow reader of it. */
const LAST_OUTPUT_WAIT_MS = 200;

/** Until then a signal is taken to be meant for the job, as from a Ctrl-C pressed several times. */
const INTERRUPTIBLE_AFTER_MS = 2000;

function checkSettings({ out, interval, data, stepPattern }: RunFlags): RecorderSettings {
  const { intervalMs, dataPath } = checkMonitorFlags({ interval, data });
  if (out !== undefined) checkRecordingPath(out);
  const pattern = stepPattern === undefined ? undefined : parseStepPattern(stepPattern);
  return { intervalMs, dataPath, out, stepPattern: pattern };
}

function checkJson({ json, out }: RunFlags): ((report: Report) => void) | undefined {
  if (json === '-')
    throw new UsageError('Under run, stdout belongs to the job. Give --json a file, not -.');
  return json === undefined ? undefined : prepareJsonOutput(json, out, 'stderr');
}

async function jobStarter(): Promise<StartJob> {
  return process.platform === 'win32'
    ? (await import('../node/relay/portable-job')).startPortableJob
    : (await import('../node/relay/posix/posix-job')).startPosixJob;
}

/** Whatever fails here, the exit status is still the job's. */
async function present(
  { report, savedTo, fault }: Outcome,
  losses: string[],
  writeJson: ((report: Report) => void) | undefined,
): Promise<void> {
  const notes = [...losses, ...(fault ? [fault] : [])];
  let text = '';
  try {
    if (report) {
      // Only now, since the colour library opens stdout as it loads.
      const { renderReport } = await import('./report-text');
      text = `\n${renderReport(report, process.stderr, { savedTo })}`;
      writeJson?.(report);
    }
  } catch (error) {
    notes.push((error as Error).message);
  }
  process.stderr.on('error', () => {});
  await new Promise((done) => process.stderr.write(text + notes.map(asWarning).join(''), done));
}

export async function run(command: string[], flags: RunFlags): Promise<void> {
  if (command.length === 0)
    throw new UsageError(
      'There is nothing to run. Write it like: stallwatch run -- python train.py',
    );
  const recorder = new RecorderLink(checkSettings(flags));
  const writeJson = checkJson(flags);
  const startJob = await jobStarter();

  const job = await startJob(command, recorder.tap).catch((error: unknown) => {
    if (!(error instanceof StartError)) throw error;
    warn(error.message);
    process.exit(error.status);
  });
  // Only now, since it overwrites the command line from which the job's exact arguments come.
  takeOwnName();
  recorder.start({ pid: job.pid, command });
  const exit = await job.exited;
  setTimeout(() => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => job.exitLike(exit));
  }, INTERRUPTIBLE_AFTER_MS);
  await Promise.race([job.drained, delay(LAST_OUTPUT_WAIT_MS)]);
  const outcome = await recorder.finish(exit);
  await present(outcome, await job.drained, writeJson);
  job.exitLike(exit);
}
