import type { LiveState, Update } from '../shared/api';
import type { ProcessesAt } from '../shared/processes';
import { capThatHolds } from './settings/settings-file';
import type { LaunchWriter } from './store/feed';
import { openHistoryFile, type HistoryFile } from './store/history';
import { historyPath } from './store/paths';

/** Ten minutes' worth. */
const KEPT_PROCESS_LISTS = 120;
const NO_CAP = Number.MAX_SAFE_INTEGER;

export interface RollingHistoryOptions {
  /** A sentence, for an app that must neither read nor write this machine's history. */
  whyNotKept: string | null;
  launchWriter: LaunchWriter;
  /** Told `fault` whenever it changes. */
  onFault(fault: string | null): void;
}

/** Stores a monitor's updates under a cap. Until it is given one above zero, it stores nothing. */
export class RollingHistory {
  readonly path: string | null;
  readonly whyNotKept: string | null;
  /** The job's latest process lists, which the disk may not have. */
  recentProcesses: ProcessesAt[] = [];
  fault: string | null = null;
  private file: HistoryFile | undefined;
  private capBytes = 0;
  private onStored: (() => void) | undefined;
  /** An update holds only changes, and a history that begins anew needs the rest too. */
  private state: Partial<LiveState> = {};

  constructor(private readonly options: RollingHistoryOptions) {
    this.whyNotKept = options.whyNotKept;
    this.path = options.whyNotKept ? null : historyPath();
  }

  get isOn(): boolean {
    return this.capBytes > 0;
  }

  accept(update: Update): void {
    const { frame, state, jobProcesses: rows } = update;
    if (state) this.state = { ...this.state, ...state };
    if (rows) {
      const list = { time: frame?.time ?? Date.now(), rows, unresolvedGpuUse: [] };
      if (this.recentProcesses.push(list) > KEPT_PROCESS_LISTS) this.recentProcesses.shift();
    }
    if (this.isOn) this.file?.accept(update);
  }

  /** Going down to zero deletes what is stored. */
  setCap(capBytes: number): void {
    const { path, options } = this;
    if (!path) return;
    this.file?.setCap(capBytes);
    this.file ??= openHistoryFile({
      path,
      capBytes,
      launchWriter: (events) =>
        options.launchWriter({
          ...events,
          onMessage: (reply) => {
            if (!reply.fault) this.onStored?.();
            events.onMessage(reply);
          },
        }),
      onFault: (fault) => options.onFault((this.fault = fault)),
    });
    if (!this.isOn && capBytes > 0) this.file.accept({ state: this.state });
    this.capBytes = capBytes;
  }

  /**
   * For when the chosen cap is unknown: stores without pruning, and finds a cap that holds what is
   * there. Gives null if one has been set meanwhile.
   */
  async findCap(): Promise<number | null> {
    if (!this.path) return null;
    this.setCap(NO_CAP);
    // The writer goes first, since a look at a dead disk would keep this process from ending.
    await new Promise<void>((resolve) => (this.onStored = resolve));
    const cap = await capThatHolds(this.path);
    return this.capBytes === NO_CAP ? cap : null;
  }

  async clear(): Promise<void> {
    await this.file?.clear();
    this.accept({ state: this.state });
    this.recentProcesses = [];
  }

  async flush(): Promise<void> {
    await this.file?.flush();
  }

  async close(): Promise<void> {
    await this.file?.close();
  }
}
