import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { JobExit, OutputTap } from '../node/relay/job';
import { JOB_SIGNALS } from '../node/relay/job-signals';
import { OutputCopy } from '../node/relay/output-copy';
import type {
  Judged,
  RecorderReply,
  RecorderRequest,
  RecorderSettings,
  RunEnd,
  StartedJob,
} from './recorder-protocol';

/** Closing the file on a slow disk and diagnosing a long run both fit in this. */
const REPORT_TIMEOUT_MS = 30_000;

export interface Outcome {
  judged: Judged | null;
  savedTo: string | undefined;
  /** One line on what went wrong. */
  fault: string | null;
}

type Ending = Extract<RecorderReply, { type: 'report' }> | { type: 'failure'; how: string };

/** One recorder process. Nothing here waits for it, or throws on its account. */
class RecorderProcess {
  private child: ChildProcess | undefined;
  private readonly ending: Promise<Ending>;

  constructor(onReply: (reply: RecorderReply) => void = () => {}) {
    this.ending = new Promise<Ending>((resolve, reject) => {
      this.child = fork(join(__dirname, 'recorder.cjs'), {
        // A session of its own, out of reach of the terminal and of signals to the job's group.
        detached: true,
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        serialization: 'advanced',
        execArgv: [],
        env: { ...process.env, NODE_OPTIONS: undefined },
      });
      this.child.on('message', (reply: RecorderReply) =>
        reply.type === 'report' ? resolve(reply) : onReply(reply),
      );
      this.child.on('error', reject);
      this.child.on('close', (code, signal) =>
        resolve({ type: 'failure', how: signal ? `died of ${signal}` : `failed (status ${code})` }),
      );
    }).catch((error: NodeJS.ErrnoException) => ({
      type: 'failure',
      how: `could not start (${error.code})`,
    }));
  }

  send(request: RecorderRequest): void {
    // A failed send is followed by `close`, which reports it.
    if (this.child?.connected) this.child.send(request, () => {});
  }

  async conclude(request: RecorderRequest): Promise<Ending> {
    this.send(request);
    if (JOB_SIGNALS.includes('SIGCONT')) this.child?.kill('SIGCONT');
    const silence = new Promise<Ending>((resolve) =>
      setTimeout(resolve, REPORT_TIMEOUT_MS, { type: 'failure', how: 'stopped answering' }).unref(),
    );
    const ending = await Promise.race([this.ending, silence]);
    if (ending.type === 'failure') this.child?.kill('SIGKILL');
    else if (this.child?.connected) this.child.disconnect();
    return ending;
  }
}

/** The relay's side of the recorder. Make it before the job: while we fork, an exit goes unseen. */
export class RecorderLink {
  private readonly copies = { stdout: new OutputCopy('stdout'), stderr: new OutputCopy('stderr') };
  private readonly recorder = new RecorderProcess((reply) => {
    if (reply.type === 'opened') this.path = reply.path;
    if (reply.type === 'want-output')
      setTimeout(() => this.sendOutput(), Math.max(0, reply.atMs - Date.now())).unref();
  });
  private job: StartedJob | undefined;
  private path: string | undefined;
  private outputIsDue = false;

  constructor(private readonly settings: RecorderSettings) {}

  readonly tap: OutputTap = (stream, bytes) => {
    this.copies[stream].add(bytes, Date.now());
    if (this.outputIsDue) this.sendOutput();
  };

  start(job: StartedJob): void {
    this.job = job;
    this.recorder.send({ type: 'record', settings: this.settings, job });
  }

  stopSampling(exit: JobExit): void {
    this.sendOutput();
    this.recorder.send({ type: 'exited', exit });
  }

  async finish(exit: RunEnd): Promise<Outcome> {
    const job = this.job as StartedJob;
    const ending = await this.recorder.conclude({ type: 'end', exit });
    const { path } = this;
    if (ending.type === 'report') return { ...ending, savedTo: path };

    const salvage =
      path && (await new RecorderProcess().conclude({ type: 'salvage', path, job, exit }));
    const judged = salvage && salvage.type === 'report' ? salvage.judged : null;
    const rest = judged ? 'The report covers the time until then.' : 'There is no report.';
    return {
      judged,
      savedTo: path,
      fault: `The recorder ${ending.how}, which did not affect the job. ${rest}`,
    };
  }

  private sendOutput(): void {
    const output = Object.values(this.copies).flatMap((copy) => copy.take() ?? []);
    this.outputIsDue = output.length === 0;
    if (output.length > 0) this.recorder.send({ type: 'output', output });
  }
}
