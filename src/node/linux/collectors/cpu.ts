import { cpuShares, parseCpuStat, type CpuStat } from '../../../core/linux/cpu';
import { Counters, ratio, sumKnown } from '../../../core/rates';
import { CollectorFault, type Collector } from '../../source';
import { pollRequired } from '../files';
import type { Host } from '../host';

export function cpuCollector({ files, latest }: Host): Collector {
  const counters = new Counters<CpuStat>();
  return {
    id: 'cpu',
    collect({ nowMs, values, machine }) {
      const stat = parseCpuStat(pollRequired(files, '/proc/stat'));
      if (!stat.total) throw new CollectorFault('failed', '/proc/stat has no line for the CPU.');
      const { before } = counters.advance(stat, nowMs);
      const shares = cpuShares(before?.total, stat.total);
      values['cpu.busy'] = shares.busy;
      values['cpu.user'] = shares.user;
      values['cpu.system'] = shares.system;
      values['cpu.iowait'] = shares.iowait;
      values['cpu.steal'] = shares.steal;
      values['cpu.cores'] = stat.cores.size || null;
      latest.coresTaken.clear();
      for (const [core, ticks] of stat.cores) {
        const { busy, steal } = cpuShares(before?.cores.get(core), ticks);
        values[`cpu.${core}.busy`] = busy;
        latest.coresTaken.set(core, ratio(sumKnown([busy, steal]), 100));
      }
      machine.cores = [...stat.cores.keys()];
    },
  };
}
