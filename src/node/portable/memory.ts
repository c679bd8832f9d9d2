import { mem } from 'systeminformation';
import type { MemData } from 'systeminformation/common/types';
import type { Values } from '../../shared/metrics';
import { Background } from '../background';
import type { Collector } from '../source';
import { everySeconds } from './pace';

export type MemoryData = Pick<
  MemData,
  'total' | 'available' | 'buffcache' | 'compressed' | 'swaptotal' | 'swapused'
>;

/** systeminformation gives 0 for what it could not read, so only believable figures are kept. */
export function memoryValues(memory: MemoryData, platform: NodeJS.Platform): Values {
  const { total, available, buffcache, compressed, swaptotal, swapused } = memory;
  // When vm_stat fails, "available" is the free pages alone, and a healthy Mac has few of those.
  const measured = available < total && !(platform === 'darwin' && compressed === null);
  return {
    'mem.total': total || null,
    'mem.available': measured ? available : null,
    'mem.used': measured ? total - available : null,
    'mem.cache': measured && buffcache > 0 ? buffcache : null,
    'mem.swapTotal': swaptotal || null,
    'mem.swapUsed': swaptotal ? swapused : null,
  };
}

export function memoryCollector(): Collector {
  const memory = new Background(mem, everySeconds(1, 'Reading memory use'));
  return {
    id: 'memory',
    collect({ nowMs, values }) {
      Object.assign(values, memoryValues(memory.poll(nowMs), process.platform));
    },
  };
}
