import {
  readGroupCpu,
  readGroupMemory,
  readThrottling,
  type CgroupLimits,
  type GroupCpu,
  type GroupMemory,
  headroom,
  throttledPercent,
  type Throttling,
} from '../../../core/linux/cgroup';
import { toCount } from '../../../core/linux/fields';
import { Counters, percent, perSecond } from '../../../core/rates';
import type { Collector, Draft } from '../../source';
import type { Host } from '../host';

/** Restates the CPU and memory figures, which describe the host, against our own cgroup's limits. */
export function containerCollector({ files, ownLimits }: Host): Collector {
  const cpuCounters = new Counters<GroupCpu | null>();
  const throttleCounters = new Counters<Throttling>();
  const faultCounters = new Counters<GroupMemory | null>();

  function limitCpu(
    { nowMs, values, machine }: Draft,
    { quota, cpuSet, cpuAccount }: CgroupLimits,
  ): void {
    const online = values['cpu.cores'] ?? Infinity;
    const allowed = new Set(cpuSet);
    if (allowed.size > 0) machine.cores = machine.cores.filter((core) => allowed.has(core));
    const cores = Math.min(quota?.amount ?? Infinity, machine.cores.length || Infinity);
    machine.cpuLimited = cores < online;
    if (!machine.cpuLimited) return;

    const usage = cpuCounters.advance(
      cpuAccount ? readGroupCpu(files.poll, cpuAccount) : null,
      nowMs,
    );
    const share = (field: keyof GroupCpu): number | null =>
      percent(
        perSecond(usage, (cpu) => cpu?.[field]),
        cores,
      );
    values['cpu.hostCores'] = values['cpu.cores'];
    values['cpu.cores'] = cores;
    values['cpu.busy'] = share('seconds');
    values['cpu.user'] = share('userSeconds');
    values['cpu.system'] = share('systemSeconds');
    if (quota)
      values['cpu.throttled'] = throttledPercent(
        throttleCounters.advance(readThrottling(files.poll, quota.group), nowMs),
      );
  }

  function limitMemory({ nowMs, values, machine }: Draft, { memory: limit }: CgroupLimits): void {
    machine.memoryLimited = limit !== null && limit.amount < (values['mem.total'] ?? Infinity);
    if (!limit || !machine.memoryLimited) return;
    const memory = readGroupMemory(files.poll, limit.group);
    values['mem.hostTotal'] = values['mem.total'];
    values['mem.hostAvailable'] = values['mem.available'];
    values['mem.total'] = limit.amount;
    values['mem.used'] = memory?.workingSet ?? null;
    values['mem.cache'] = memory?.cache ?? null;
    values['mem.available'] = headroom(limit, memory, values['mem.available']);
    values['mem.majorFaults'] = perSecond(
      faultCounters.advance(memory, nowMs),
      (now) => now?.majorFaults,
    );
    if (limit.group.version === 1 || !values['mem.swapTotal']) return;
    const swap = (file: string): number | null =>
      toCount(files.poll(`${limit.group.directory}/memory.swap.${file}`));
    values['mem.swapTotal'] = Math.min(values['mem.swapTotal'], swap('max') ?? Infinity);
    values['mem.swapUsed'] = swap('current');
  }

  return {
    id: 'container',
    collect(draft) {
      const limits = ownLimits(draft.nowMs);
      limitCpu(draft, limits);
      limitMemory(draft, limits);
    },
  };
}
