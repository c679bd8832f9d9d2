import { nfsRates, parseMountStats, type MountStats } from '../../../core/linux/mountstats';
import { Counters } from '../../../core/rates';
import { refreshed } from '../../refreshed';
import type { Collector } from '../../source';
import { INVENTORY_PERIOD_MS, type Host } from '../host';

/** Network mounts. The kernel answers from its own counters, so a dead server cannot block this. */
export function mountsCollector({ files }: Host): Collector {
  const counters = new Counters<Map<string, MountStats>>();
  const readStats = (): Map<string, MountStats> =>
    parseMountStats(files.read('/proc/self/mountstats') ?? '');
  const inventory = refreshed(INVENTORY_PERIOD_MS, () => [...readStats().values()]);
  return {
    id: 'mounts',
    collect({ nowMs, values, machine }) {
      const mounts = inventory(nowMs);
      machine.mounts = mounts.map(({ id, server, fileSystem }) => ({ id, server, fileSystem }));
      if (!mounts.some((mount) => mount.nfs)) return;
      const { before, after, seconds } = counters.advance(readStats(), nowMs);
      for (const { id, nfs } of after.values()) {
        if (!nfs) continue;
        const rates = nfsRates({ before: before?.get(id)?.nfs, after: nfs, seconds });
        for (const field of Object.keys(rates) as (keyof typeof rates)[])
          values[`mount.${id}.${field}`] = rates[field];
      }
    },
  };
}
