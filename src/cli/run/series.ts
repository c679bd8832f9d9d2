import fs from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { failureOf, NO_FIGURES } from '../../core/compare/run-figures';
import { CANNOT_RUN_STATUS, StartError, type JobExit, type Relay } from '../../node/relay/job';
import { SIGNAL_GRACE_MS } from '../../node/relay/job-signals';
import type { Report } from '../../shared/report';
import { RecorderLink } from '../recorder-link';
import type { RecorderSettings } from '../recorder-protocol';
import { describeRun, type SeriesRun } from './progress';

/** The last steps are in the last output, but the recording must not wait for a slow reader of it. */
const LAST_OUTPUT_WAIT_MS = 200;

/** Until then a signal is taken to be meant for the job, as from a Ctrl-C pressed several times. */
const INTERRUPTIBLE_AFTER_MS = 2000;

const NEWLINE = 0x0a;

/** The runs of one `stallwatch run`, each with a recorder of its own, in one file. */
export class Series {
  readonly runs: SeriesRun[] = [];
  /** What went wrong, a line each. */
  readonly notes = new Set<string>();
  /** The last run's. */
  report: Report | null = null;
  savedTo: string | undefined;
  private ending: Pick<JobExit, 'signal' | 'status'> | undefined;
  private interruptibleAtMs = Infinity;
  private lineIsOpen = false;

  constructor(
    private readonly relay: Relay,
    private readonly command: string[],
    private readonly settings: RecorderSettings,
    readonly planned: number,
  ) {
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.on(signal, () => performance.now() >= this.interruptibleAtMs && this.exit());
  }

  async perform(): Promise<void> {
    const { relay, settings, runs, planned } = this;
    try {
      while (runs.length < planned && !this.ending?.status) {
        const out = this.savedTo;
        const recorder = new RecorderLink(out ? { ...settings, out, append: true } : settings);
        await relay.prepare();
        if (relay.stopSignal()) break;
        await this.runOnce(recorder);
        if (planned > 1) await this.announce();
      }
    } catch (error) {
      // The report of the earlier runs is due, whatever keeps this one from starting.
      this.notes.add((error as Error).message);
      this.ending = {
        signal: null,
        status: error instanceof StartError ? error.status : CANNOT_RUN_STATUS,
      };
    } finally {
      relay.close();
    }
  }

  /** A series that was cut short must not pass for a success, though its last job may have. */
  exit(): never {
    const { relay, ending, runs, planned } = this;
    const signal = relay.stopSignal();
    const isWhole = planned === 1 || (runs.length === planned && !runs.at(-1)?.excluded);
    const isCutShort = signal && (!ending || (ending.status === 0 && !isWhole));
    if (isCutShort) return relay.exitLike({ signal, status: 128 + constants.signals[signal] });
    return relay.exitLike(ending as NonNullable<typeof ending>);
  }

  private async announce(): Promise<void> {
    const { runs, planned } = this;
    const line = describeRun(runs.at(-1) as SeriesRun, runs.length, planned);
    // Not through process.stderr, whose opening would make a shared pipe non-blocking.
    await new Promise((done) => fs.write(2, `${this.lineIsOpen ? '\n' : ''}${line}\n`, done));
    this.lineIsOpen = false;
  }

  private async runOnce(recorder: RecorderLink): Promise<void> {
    const { relay, command } = this;
    const job = await relay.start((stream, bytes) => {
      this.lineIsOpen = bytes.at(-1) !== NEWLINE;
      recorder.tap(stream, bytes);
    });
    this.interruptibleAtMs = Infinity;
    recorder.start({ pid: job.pid, command });

    const exit = await job.exited;
    this.ending = exit;
    this.interruptibleAtMs = performance.now() + INTERRUPTIBLE_AFTER_MS;
    // A job that catches a scheduler's signal can exit 0 before we get ours.
    const signalsHeard = delay(exit.status === 0 ? SIGNAL_GRACE_MS : 0);
    await Promise.race([job.drained, delay(LAST_OUTPUT_WAIT_MS)]);
    recorder.stopSampling(exit);
    await signalsHeard;
    const interruptedBy = relay.stopSignal();
    const { judged, savedTo: path, fault } = await recorder.finish({ ...exit, interruptedBy });

    const { figures, excluded } = judged ?? {
      figures: { ...NO_FIGURES, wallSeconds: exit.wallSeconds },
      excluded: failureOf(
        { exit: { code: exit.exitCode, signal: exit.signal }, interruptedBy },
        null,
      ),
    };
    this.runs.push({ excluded, figures });
    this.report = judged?.report ?? null;
    this.savedTo = path ?? this.savedTo;
    for (const note of [...(await job.drained), ...(fault ? [fault] : [])]) this.notes.add(note);
  }
}
