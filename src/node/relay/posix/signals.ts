import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { JOB_SIGNALS, SIGNAL_GRACE_MS, STOP_SIGNALS } from '../job-signals';
import type { JobProcess } from './job-process';
import { C, libc, ownGroup } from './libc';
import { Witness } from './witness';

/** `timeout` signals its child and then its group, which a process normally sees as one signal. */
const SAME_SIGNAL_MS = 2;
/** For the event loop to hand over the signals that are pending. */
const DELIVERY_MS = 5;

/**
 * The job stays in our process group, so the terminal and job control treat it as they would
 * without us. What is left to do is to pass on the signals that reach this process alone.
 */
export class SignalRelay {
  private readonly witness: Witness;
  private readonly lastAtMs = new Map<NodeJS.Signals, number>();
  private job: JobProcess | undefined;
  private settle = (): Promise<unknown> => Promise.resolve();
  private passing = Promise.resolve();
  private askedToStop = false;

  constructor(command: string[], ignoreHangUp: boolean) {
    const signals = JOB_SIGNALS.filter((signal) => !ignoreHangUp || signal !== 'SIGHUP');
    for (const signal of signals) process.on(signal, this.receive);
    this.witness = new Witness(JOB_SIGNALS, command);
    if (ignoreHangUp) libc.signal(constants.signals.SIGHUP, C.SIG_IGN);
  }

  /** `settle` passes on the job's output so far, which belongs before the shell's prompt. */
  serve(job: JobProcess, settle: () => Promise<unknown>): void {
    this.job = job;
    this.settle = settle;
    this.witness.standBeside(job.pid);
    job.on('stop', () => void this.stopWithJob());
    job.on('exit', () => this.witness.standBeside(undefined));
  }

  close(): void {
    this.witness.dismiss();
  }

  /** Between two jobs there is none to stop with, so a Ctrl-Z since the last one stops us now. */
  async catchUp(): Promise<void> {
    await delay(DELIVERY_MS);
    if (!this.askedToStop || this.stopSignal()) return;
    this.stopSelf();
    await this.catchUp();
  }

  stopSignal(): NodeJS.Signals | undefined {
    return [...this.lastAtMs.keys()].find((signal) => STOP_SIGNALS.includes(signal));
  }

  /** Whether this signal has reached us at any time. */
  received(signal: NodeJS.Signals): boolean {
    return this.lastAtMs.has(signal);
  }

  /** Only where the stop was asked of us: whoever stops just the job will continue just the job. */
  private async stopWithJob(): Promise<void> {
    const due = (): boolean => this.askedToStop && this.job?.state === 'stopped';
    if (!due()) return;
    await Promise.race([this.settle(), delay(SIGNAL_GRACE_MS)]);
    this.job?.poll();
    if (due()) this.stopSelf();
  }

  private stopSelf(): void {
    this.askedToStop = false;
    // Without a listener the signal has its usual effect, and the shell sees its usual cause.
    process.off('SIGTSTP', this.receive);
    process.kill(process.pid, 'SIGTSTP');
    process.on('SIGTSTP', this.receive);
  }

  private readonly receive = (signal: NodeJS.Signals): void => {
    const atMs = performance.now();
    if (atMs - (this.lastAtMs.get(signal) ?? -Infinity) < SAME_SIGNAL_MS) return;
    this.lastAtMs.set(signal, atMs);
    if (signal === 'SIGTSTP' || signal === 'SIGCONT') {
      this.askedToStop = signal === 'SIGTSTP';
      void this.stopWithJob();
    }
    const { job } = this;
    const seen = delay(SIGNAL_GRACE_MS).then(() => this.witness.saw(signal, atMs));
    this.passing = this.passing.then(async () => this.pass(job, signal, await seen));
  };

  private pass(job: JobProcess | undefined, signal: NodeJS.Signals, sentToAll: boolean): void {
    if (!job || job.state === 'ended') return;
    try {
      if (!sentToAll) process.kill(job.pid, signal);
      // A job that makes itself a group's leader, as `timeout` does, would have led ours.
      else if (libc.getpgid(job.pid) !== ownGroup()) process.kill(-job.pid, signal);
    } catch {
      // It runs as another user now, and would have refused the sender too.
    }
  }
}
