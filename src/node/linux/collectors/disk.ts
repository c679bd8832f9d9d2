import {
  diskRates,
  parseDiskStats,
  wholeDisks,
  type DiskCounters,
} from '../../../core/linux/diskstats';
import { Counters, sumKnown } from '../../../core/rates';
import { refreshed } from '../../refreshed';
import { CollectorFault, type Collector } from '../../source';
import { takeDiskInventory } from '../disk-inventory';
import { pollRequired } from '../files';
import { INVENTORY_PERIOD_MS, type Host } from '../host';

export function diskCollector({ files, mounts }: Host): Collector {
  const counters = new Counters<Map<string, DiskCounters>>();
  const inventory = refreshed(INVENTORY_PERIOD_MS, (nowMs) =>
    takeDiskInventory(files, mounts(nowMs)),
  );
  return {
    id: 'disk',
    collect({ nowMs, values, machine }) {
      const devices = parseDiskStats(pollRequired(files, '/proc/diskstats'));
      const { before, seconds } = counters.advance(devices, nowMs);
      const names = wholeDisks(devices);
      machine.disks = inventory(nowMs);
      if (names.length === 0)
        throw new CollectorFault('unsupported', 'The kernel reports no local disk in use.');
      for (const name of names) {
        const rates = diskRates({
          before: before?.get(name),
          after: devices.get(name) as DiskCounters,
          seconds,
        });
        for (const field of Object.keys(rates) as (keyof typeof rates)[])
          values[`disk.${name}.${field}`] = rates[field];
      }
      values['disk.read'] = sumKnown(names.map((name) => values[`disk.${name}.read`]));
      values['disk.write'] = sumKnown(names.map((name) => values[`disk.${name}.write`]));
    },
  };
}
