import type { JobMembers } from '../../../core/job/members';
import {
  headroom,
  readGroupMemory,
  readThrottling,
  throttledPercent,
  type Limit,
  type Throttling,
} from '../../../core/linux/cgroup';
import { parseCpuList } from '../../../core/linux/fields';
import { Counters } from '../../../core/rates';
import { refreshed } from '../../refreshed';
import type { Draft, JobProbe } from '../../source';

import type { Host } from '../host';
import { DataSetFinder } from './data-set';
import { JobMemory } from './memory';
import { WaitSampler } from './waits';

/** Launchers move a job into its cgroup, and pin it, after starting it. */
const LIMITS_PERIOD_MS = 4000;
const MAX_AFFINITIES_READ = 32;

interface Allowance {
  /** By affinity. */
  cores: number;
  quota: Limit | null;
  memory: Limit | null;
}

export class LinuxJobProbe implements JobProbe {
  private readonly waits: WaitSampler;
  private readonly dataSet: DataSetFinder;
  private readonly memory: JobMemory;
  private readonly throttling = new Counters<Throttling>();
  private members: JobMembers = { all: [], trainers: [] };
  private readonly allowance = refreshed(LIMITS_PERIOD_MS, (nowMs) => this.readAllowance(nowMs));

  constructor(
    private readonly host: Host,
    dataPath?: string,
  ) {
    this.dataSet = new DataSetFinder(host, dataPath);
    this.waits = new WaitSampler(host.files);
    this.memory = new JobMemory(host.files);
  }

  collect(draft: Draft, members: JobMembers): void {
    const { nowMs, values } = draft;
    const { poll } = this.host.files;
    this.members = members;
    this.waits.collect(draft, members.trainers);
    this.dataSet.collect(draft, members);

    // The job may be outside the container that we are in, so it starts from the host's figures.
    const { cores, quota, memory: limit } = this.allowance(nowMs);
    const usable = Math.min(
      cores,
      quota?.amount ?? Infinity,
      values['cpu.hostCores'] ?? values['cpu.cores'] ?? Infinity,
    );
    values['job.cpuLimit'] = Number.isFinite(usable) ? usable : null;
    if (quota)
      values['job.cpuThrottled'] = throttledPercent(
        this.throttling.advance(readThrottling(poll, quota.group), nowMs),
      );

    const total = values['mem.hostTotal'] ?? values['mem.total'];
    const available = values['mem.hostAvailable'] ?? values['mem.available'];
    const binds = limit !== null && limit.amount < (total ?? Infinity);
    values['job.memLimit'] = binds ? limit.amount : total;
    values['job.memAvailable'] = binds
      ? headroom(limit, readGroupMemory(poll, limit.group), available)
      : available;
    values['job.mem'] = this.memory.measure(members.all, nowMs);
  }

  close(): void {
    this.waits.close();
    this.dataSet.close();
  }

  private readAllowance(nowMs: number): Allowance {
    const pids = this.members.trainers.map(({ process }) => process.pid);
    const { quota, memory } = this.host.limitsOf(pids[0] ?? 'self', nowMs);
    // Ranks, and the threads of a compute pool, may each be pinned to cores of their own.
    const threads = pids.flatMap((pid) =>
      this.host.files.list(`/proc/${pid}/task`).map((tid) => `/proc/${pid}/task/${tid}`),
    );
    const allowed = new Set<string>();
    for (const directory of [
      ...pids.map((pid) => `/proc/${pid}`),
      ...threads.slice(0, MAX_AFFINITIES_READ),
    ]) {
      const cores = parseCpuList(
        /^Cpus_allowed_list:(.*)$/m.exec(this.host.files.read(`${directory}/status`) ?? '')?.[1],
      );
      for (const core of cores) allowed.add(core);
      // A main thread free to use several cores has not been pinned by a pool.
      if (cores.length > 2 && pids.length === 1) break;
    }
    return { cores: allowed.size || Infinity, quota, memory };
  }
}
