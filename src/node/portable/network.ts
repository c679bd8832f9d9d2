import { networkInterfaces } from 'node:os';
import { networkStats } from 'systeminformation';
import type { NetworkStatsData } from 'systeminformation/common/types';
import { sumKnown, type Change } from '../../core/rates';
import type { Values } from '../../shared/metrics';
import type { Collector } from '../source';
import { deviceRate, pollDevices, type Devices } from './devices';
import { fresh } from './fresh';
import { everySeconds } from './pace';

export type InterfaceCounters = Pick<NetworkStatsData, 'iface' | 'rx_bytes' | 'tx_bytes'>;

/** Leaves out loopback, and the many adapters that have no address. */
function connectedById(all: InterfaceCounters[]): Devices<InterfaceCounters> {
  const addresses = networkInterfaces();
  const connected = all.filter(({ iface }) => addresses[iface]?.some(({ internal }) => !internal));
  return new Map(connected.map((counters) => [counters.iface, counters]));
}

const hasCounted = ({ rx_bytes, tx_bytes }: InterfaceCounters) => rx_bytes + tx_bytes > 0;

export function networkValues(change: Change<Devices<InterfaceCounters>>): Values {
  const values: Values = {};
  const ids = [...change.after.keys()];
  for (const id of ids) {
    values[`net.${id}.receive`] = deviceRate(change, id, ({ rx_bytes }) => rx_bytes, hasCounted);
    values[`net.${id}.send`] = deviceRate(change, id, ({ tx_bytes }) => tx_bytes, hasCounted);
  }
  values['net.receive'] = sumKnown(ids.map((id) => values[`net.${id}.receive`]));
  values['net.send'] = sumKnown(ids.map((id) => values[`net.${id}.send`]));
  return values;
}

export function networkCollector(closed: AbortSignal): Collector {
  const traffic = pollDevices(
    fresh(() => networkStats('*'), closed),
    connectedById,
    networkValues,
    everySeconds(2, 'Reading network traffic'),
  );
  return {
    id: 'network',
    collect({ nowMs, values, machine }) {
      const latest = traffic.poll(nowMs);
      Object.assign(values, latest.values);
      machine.interfaces = latest.ids;
    },
  };
}
