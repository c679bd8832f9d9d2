import type { JobMembers } from '../../../core/job/members';
import { readGroupMemory, type Limit } from '../../../core/linux/cgroup';
import { parseCpuList } from '../../../core/linux/fields';
import { refreshed } from '../../refreshed';
import type { Draft, JobProbe } from '../../source';
import { headroom } from '../collectors/container';
import type { Host } from '../host';
import { JobMemory } from './memory';
import { WaitSampler } from './waits';

/** Launchers move a job into its cgroup, and pin it, after starting it. */
const LIMITS_PERIOD_MS = 4000;
const MAX_AFFINITIES_READ = 32;

interface Allowance {
  cores: number;
  memory: Limit | null;
}

export class LinuxJobProbe implements JobProbe {
  private readonly waits: WaitSampler;
  private readonly memory: JobMemory;
  private members: JobMembers = { all: [], trainers: [] };
  private readonly allowance = refreshed(LIMITS_PERIOD_MS, (nowMs) => this.readAllowance(nowMs));

  constructor(private readonly host: Host) {
    this.waits = new WaitSampler(host.files);
    this.memory = new JobMemory(host.files);
  }

  collect({ nowMs, values }: Draft, members: JobMembers): void {
    this.members = members;
    this.waits.collect(values, members.trainers, nowMs);

    const { cores, memory: limit } = this.allowance(nowMs);
    const usable = Math.min(cores, values['cpu.cores'] ?? Infinity);
    values['job.cpuLimit'] = Number.isFinite(usable) ? usable : null;
    const binds = limit !== null && limit.amount < (values['mem.total'] ?? Infinity);
    values['job.memLimit'] = binds ? limit.amount : values['mem.total'];
    values['job.memAvailable'] = binds
      ? headroom(limit, readGroupMemory(this.host.files.poll, limit.group), values['mem.available'])
      : values['mem.available'];
    values['job.mem'] = this.memory.measure(members.all, nowMs);
  }

  close(): void {
    this.waits.close();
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
    return { cores: Math.min(quota?.amount ?? Infinity, allowed.size || Infinity), memory };
  }
}
