import { Lane } from './lane';
import type { LaunchWorker, TaskInput, TaskName, TaskOutput } from './protocol';

/** The deadline for work whose cost does not grow with the file. */
export const QUICK_MS = 30_000;
/** The deadline for imports, exports and comparisons. */
export const SLOW_MS = 3_600_000;

const IDLE_MS = { charts: 300_000, reports: 60_000, files: 4000, log: 300_000 };
/** For a pointer that has only crossed the timeline. */
const IDLE_AFTER_GLANCE_MS = 15_000;
/** Each holds a whole log in memory. */
const MAX_IDLE_LOGS = 2;

/** Keeps kinds of work apart, so that a zoom never waits for a diagnosis, a listing or an export. */
export class Lanes {
  readonly charts: Lane;
  readonly reports: Lane;
  /** Lists and edits. */
  readonly files: Lane;
  /** By path, the one last used last. */
  private readonly logs = new Map<string, Lane>();
  private readonly jobs = new Map<Lane, Promise<unknown>>();

  constructor(private readonly launch: LaunchWorker) {
    this.charts = new Lane(launch, IDLE_MS.charts, IDLE_AFTER_GLANCE_MS);
    this.reports = new Lane(launch, IDLE_MS.reports, IDLE_AFTER_GLANCE_MS);
    this.files = new Lane(launch, IDLE_MS.files);
  }

  /** The process that has read this log, or will. */
  ofLog(path: string): Lane {
    const lane = this.logs.get(path) ?? new Lane(this.launch, IDLE_MS.log);
    this.logs.delete(path);
    const idle = [...this.logs].filter(([, { busy }]) => !busy);
    for (const [other] of idle.slice(0, -MAX_IDLE_LOGS)) this.dropLog(other);
    this.logs.set(path, lane);
    return lane;
  }

  dropLog(path: string): void {
    this.logs.get(path)?.stop();
    this.logs.delete(path);
  }

  /** Runs a slow task in a process of its own, once the paths that it needs have been seen to answer. */
  job<Name extends TaskName>(
    paths: string[],
    name: Name,
    ...input: TaskInput<Name>
  ): Promise<TaskOutput<Name>> {
    const lane = new Lane(this.launch, QUICK_MS);
    const done = lane
      .run(QUICK_MS, 'reach', paths)
      .then(() => lane.run(SLOW_MS, name, ...input))
      .finally(() => {
        lane.stop();
        this.jobs.delete(lane);
      });
    this.jobs.set(lane, done);
    return done;
  }

  /** Ends the readers now. Resolves when the jobs under way have finished too. */
  async rest(): Promise<void> {
    for (const lane of [this.charts, this.reports, this.files]) lane.stop();
    for (const path of this.logs.keys()) this.dropLog(path);
    await Promise.allSettled(this.jobs.values());
  }

  stop(): void {
    void this.rest();
    for (const lane of this.jobs.keys()) lane.stop();
  }
}
