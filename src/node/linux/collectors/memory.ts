import {
  parseMemInfo,
  parsePaging,
  parseReclaimableArc,
  type Paging,
} from '../../../core/linux/memory';
import { Counters, perSecond } from '../../../core/rates';
import { CollectorFault, type Collector } from '../../source';
import { pollRequired } from '../files';
import type { Host } from '../host';

const ARC_STATS = '/proc/spl/kstat/zfs/arcstats';

export function memoryCollector({ files, pageBytes, latest }: Host): Collector {
  const counters = new Counters<Paging>();
  const hasZfs = files.exists(ARC_STATS);
  return {
    id: 'memory',
    collect({ nowMs, values }) {
      const arc = hasZfs ? parseReclaimableArc(files.read(ARC_STATS) ?? '') : 0;
      const memory = parseMemInfo(pollRequired(files, '/proc/meminfo'), arc);
      if (!memory) throw new CollectorFault('failed', '/proc/meminfo has no MemTotal.');
      values['mem.total'] = memory.total;
      values['mem.used'] = memory.available === null ? null : memory.total - memory.available;
      values['mem.available'] = memory.available;
      values['mem.cache'] = memory.cache;
      values['mem.swapTotal'] = memory.swapTotal;
      values['mem.swapUsed'] = memory.swapUsed;

      const paging = counters.advance(parsePaging(files.poll('/proc/vmstat')), nowMs);
      latest.oomKills = paging.after.oomKills;
      values['mem.majorFaults'] = perSecond(paging, (now) => now.majorFaults);
      values['mem.swapIn'] = perSecond(paging, ({ pagesIn }) => pagesIn && pagesIn * pageBytes);
      values['mem.swapOut'] = perSecond(paging, ({ pagesOut }) => pagesOut && pagesOut * pageBytes);
    },
  };
}
