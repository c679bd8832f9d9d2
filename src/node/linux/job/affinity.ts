import type { Trainer } from '../../../core/job/members';
import { NEGLIGIBLE_ACTIVITY } from '../../../core/job/candidates';
import { parseAllowedCores, parseLastCore } from '../../../core/linux/process';
import type { Files } from '../files';

/** Launchers pin a job after starting it. Its threads and workers seldom move by themselves. */
const PERIOD_MS = { trainers: 1800, rest: 15_000 };
const MAX_READ = { threads: 256, workers: 64 };
/** A compute pool pins the main thread to one core, which may have two hardware threads. */
const PINNED_BY_A_POOL = 2;
/** Some threads of a process may run on our cores while its main one is elsewhere. */
const MAY_OVERLAP = 0.25;

/** The cores that the job may use. Ranks, pool threads and workers may each have their own. */
export class Affinity {
  cores: ReadonlySet<string> = new Set();
  private everyCore = true;
  private checkedAtMs = -Infinity;
  private widened = { key: '', atMs: -Infinity };

  constructor(private readonly files: Files) {}

  update(trainers: Trainer[], online: number, nowMs: number): void {
    if (nowMs - this.checkedAtMs < PERIOD_MS.trainers) return;
    this.checkedAtMs = nowMs;
    const own = trainers.map(({ process }) =>
      parseAllowedCores(this.files.poll(`/proc/${process.pid}/status`)),
    );
    // A process that has just ended says nothing.
    if (own.every(({ length }) => length === 0)) return;
    const workers = trainers
      .flatMap(({ workers }) => workers)
      .filter(({ activity }) => activity >= NEGLIGIBLE_ACTIVITY)
      .slice(0, MAX_READ.workers);
    const threads = trainers.map(({ process }) =>
      Math.min(MAX_READ.threads, process.reading.threads ?? 1),
    );
    const key = `${own.join(' ')} ${threads.join()} ${workers.length}`;
    if (key === this.widened.key && nowMs - this.widened.atMs < PERIOD_MS.rest) return;
    this.widened = { key, atMs: nowMs };

    const cores = new Set(own.flat());
    const widen = (directories: string[]): void => {
      for (const directory of directories) {
        if (cores.size >= online) return;
        for (const core of parseAllowedCores(this.files.read(`${directory}/status`)))
          cores.add(core);
      }
    };
    widen(workers.map(({ pid }) => `/proc/${pid}`));
    for (const [rank, { process }] of trainers.entries()) {
      if (cores.size >= online || (own[rank]?.length ?? 0) > PINNED_BY_A_POOL) continue;
      const tasks = `/proc/${process.pid}/task`;
      const tids = this.files.list(tasks).slice(0, MAX_READ.threads / trainers.length);
      widen(tids.map((tid) => `${tasks}/${tid}`));
    }
    this.cores = cores;
    this.everyCore = cores.size >= online;
  }

  /** Roughly the share of another process's CPU time that falls on these cores. */
  overlapWith(pid: number, threads: number): number {
    if (this.everyCore || this.cores.has(parseLastCore(this.files.poll(`/proc/${pid}/stat`))))
      return 1;
    const allowed = threads > 1 ? parseAllowedCores(this.files.poll(`/proc/${pid}/status`)) : [];
    return allowed.some((core) => this.cores.has(core)) ? MAY_OVERLAP : 0;
  }
}
