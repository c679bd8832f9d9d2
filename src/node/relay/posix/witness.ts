import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { trySpawn } from './try-spawn';

/** A signal that only the witness got must not cancel a much later one. */
const MEMORY_MS = 1000;
/** For a witness that somebody has stopped. */
const ANSWER_TIMEOUT_MS = 1000;
const RESTART_DELAY_MS = 100;

/**
 * Prints the number of each signal that it gets, and an empty line for each line that it reads.
 * Its input ends only if the relay is killed outright, and then the job goes the same way.
 */
const script = (signals: readonly NodeJS.Signals[]): string => `
  for number in ${signals.map((signal) => constants.signals[signal]).join(' ')}; do
    trap "interrupted=1; echo $number" $number
  done
  trap '' PIPE
  while interrupted=; do
    if read -r line; then job=$line; echo; elif [ -z "$interrupted" ]; then break; fi
  done
  kill -9 "$job"`;

/**
 * A signal does not say whom else it was sent to. So an idle shell stands beside the job, with a
 * PID that nobody knows: what reaches it went to the whole group or cgroup, and the job has it too.
 */
export class Witness {
  private shell: ChildProcessByStdio<Writable, Readable, null> | undefined;
  private sightings: { number: number; atMs: number }[] = [];
  private questions: (() => void)[] = [];
  private jobPid: number | undefined;
  private dismissed = false;

  constructor(
    private readonly signals: readonly NodeJS.Signals[],
    private readonly command: string[],
  ) {
    this.start();
  }

  /** With no job, it must forget the last one's PID, which may be another process's by then. */
  standBeside(jobPid: number | undefined): void {
    this.jobPid = jobPid;
    void this.catchUp();
  }

  /** Whether it too has had this signal, since about then. Each sighting counts once. */
  async saw(signal: NodeJS.Signals, sinceMs: number): Promise<boolean> {
    await this.catchUp();
    this.sightings = this.sightings.filter(({ atMs }) => atMs > sinceMs - MEMORY_MS);
    const index = this.sightings.findIndex(({ number }) => number === constants.signals[signal]);
    if (index >= 0) this.sightings.splice(index, 1);
    return index >= 0;
  }

  dismiss(): void {
    this.dismissed = true;
    this.shell?.kill('SIGKILL');
  }

  /** A shell runs its traps before its next command, so an answer follows every sighting. */
  private catchUp(): Promise<void> {
    return new Promise((resolve) => {
      if (!this.shell) return resolve();
      this.questions.push(resolve);
      this.shell.stdin.write(`${this.jobPid ?? ''}\n`);
      setTimeout(resolve, ANSWER_TIMEOUT_MS).unref();
    });
  }

  private start(): void {
    if (this.dismissed) return;
    // It bears the job's words and none of ours, so that `pkill -f` picks it just when it picks the job.
    const shell = trySpawn(() =>
      spawn('/bin/sh', ['-c', 'eval "$WITNESS"', ...this.command], {
        stdio: ['pipe', 'pipe', 'ignore'],
        env: { WITNESS: script(this.signals) },
      }),
    );
    // Without a shell, every signal is passed on.
    if (!shell) return;
    this.shell = shell;
    shell.stdin.on('error', () => {});
    createInterface(shell.stdout).on('line', (line) => {
      if (line === '') this.questions.shift()?.();
      else this.sight(Number(line));
    });
    shell.on('exit', (_, signal) => {
      this.shell = undefined;
      // It came before the traps were set.
      if (signal) this.sight(constants.signals[signal]);
      for (const answer of this.questions.splice(0)) answer();
      setTimeout(() => this.start(), RESTART_DELAY_MS).unref();
    });
    if (this.jobPid !== undefined) void this.catchUp();
  }

  private sight(number: number): void {
    this.sightings.push({ number, atMs: performance.now() });
  }
}
