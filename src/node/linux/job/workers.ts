import type { Trainer } from '../../../core/job/members';
import { WorkerTurnover } from '../../../core/job/worker-turnover';
import { words } from '../../../core/linux/fields';
import { parseProcessStat, parseSchedStat } from '../../../core/linux/process';
import type { Files } from '../files';

const MAX = { parents: 4, children: 64 };
/** Other programs that a job starts, such as a decoder for each file, are its work and no restart. */
const WORKER_NAME = /^(?:i?python|pt_)/;
/** For this long after a child starts or ends, every glimpse looks for the next. */
const ALERT_MS = 30_000;

/** Follows the trainer's worker processes as they come and go, also between frames. */
export class WorkerProcesses {
  /** By PID, whether it is a worker. */
  private children: Map<number, boolean> | undefined;
  private parents: number[];
  private listing = '';
  private starts = 0;
  private changedAtMs = -Infinity;
  private readonly turnover = new WorkerTurnover();

  constructor(
    private readonly files: Files,
    private readonly trainerPid: number,
    private readonly trainerName: string,
  ) {
    this.parents = [trainerPid];
  }

  get pids(): number[] {
    return [...(this.children?.keys() ?? [])];
  }

  /** Returns how many of the latest glimpses were of a restart. */
  glimpse(waiting: boolean): number {
    const { files, trainerPid } = this;
    if (performance.now() - this.changedAtMs > ALERT_MS) return 0;
    const change = this.relist();
    const schedule = parseSchedStat(files.poll(`/proc/${trainerPid}/task/${trainerPid}/schedstat`));
    const ranSeconds = schedule?.runningSeconds ?? null;
    return this.turnover.glimpse({ waiting, ranSeconds, ...change });
  }

  /** Returns how many workers have started since the last frame. */
  settle({ workers }: Trainer): number {
    // A fork server starts the workers on the trainer's behalf.
    const servers = workers.filter(({ children }) => children.length > 0).map(({ pid }) => pid);
    const alive = (pid: number): boolean => workers.some((worker) => worker.pid === pid);
    const parents = new Set([this.trainerPid, ...this.parents.filter(alive), ...servers]);
    this.parents = [...parents].slice(0, MAX.parents);
    const { started } = this.relist();
    if (started) this.turnover.glimpse({ waiting: false, ranSeconds: null, started, ended: false });
    const { starts } = this;
    this.starts = 0;
    return starts;
  }

  private relist(): { started: boolean; ended: boolean } {
    const { files, children: earlier } = this;
    const listing = this.parents
      .map((pid) => files.poll(`/proc/${pid}/task/${pid}/children`) ?? '')
      .join(' ');
    if (earlier && listing === this.listing) return { started: false, ended: false };
    this.listing = listing;
    const pids = words(listing).slice(-MAX.children).map(Number).filter(Boolean);
    const children = new Map(pids.map((pid) => [pid, earlier?.get(pid) ?? this.isWorker(pid)]));
    this.children = children;
    if (!earlier) return { started: false, ended: false };

    const starts = pids.filter((pid) => children.get(pid) && !earlier.has(pid)).length;
    const ended = [...earlier].some(([pid, worker]) => worker && !children.has(pid));
    this.starts += starts;
    this.changedAtMs = performance.now();
    return { started: starts > 0, ended };
  }

  private isWorker(pid: number): boolean {
    const name = parseProcessStat(this.files.read(`/proc/${pid}/stat`))?.name ?? '';
    return name === this.trainerName || WORKER_NAME.test(name);
  }
}
