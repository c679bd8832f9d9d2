import { blockDevices, disksIO, fsSize } from 'systeminformation';
import type { DisksIODeviceData } from 'systeminformation/common/types';
import { sumKnown, type Change } from '../../core/rates';
import type { Values } from '../../shared/metrics';
import { Background } from '../background';
import { CollectorFault, type Collector } from '../source';
import { deviceRate, pollDevices, type Devices } from './devices';
import { fresh } from './fresh';
import { everySeconds } from './pace';
import { describeDisk, diskId, spaceValues, type Volumes } from './volumes';

export type DiskCounters = Pick<
  DisksIODeviceData,
  'name' | 'device' | 'rx' | 'wx' | 'rIO' | 'wIO' | 'busyPercent'
>;

export function disksById({ disks }: { disks: DiskCounters[] }): Devices<DiskCounters> {
  if (disks.length === 0) {
    throw new CollectorFault('failed', 'The system gave no counters for any disk.');
  }
  return new Map(disks.map((disk) => [diskId(disk.device || disk.name), disk]));
}

const hasCounted = ({ rx, wx }: DiskCounters) => rx + wx > 0;

export function diskValues(change: Change<Devices<DiskCounters>>): Values {
  const values: Values = {};
  for (const [id, disk] of change.after) {
    values[`disk.${id}.read`] = deviceRate(change, id, ({ rx }) => rx, hasCounted);
    values[`disk.${id}.write`] = deviceRate(change, id, ({ wx }) => wx, hasCounted);
    values[`disk.${id}.readOps`] = deviceRate(change, id, ({ rIO }) => rIO, hasCounted);
    values[`disk.${id}.writeOps`] = deviceRate(change, id, ({ wIO }) => wIO, hasCounted);
    values[`disk.${id}.busy`] = hasCounted(disk) ? disk.busyPercent : null;
  }
  const ids = [...change.after.keys()];
  values['disk.read'] = sumKnown(ids.map((id) => values[`disk.${id}.read`]));
  values['disk.write'] = sumKnown(ids.map((id) => values[`disk.${id}.write`]));
  return values;
}

async function readVolumes(): Promise<Volumes> {
  const [blocks, fileSystems] = await Promise.all([blockDevices(), fsSize()]);
  if (blocks.length === 0 || fileSystems.length === 0) {
    throw new CollectorFault('failed', 'The system listed no volumes, so free space is unknown.');
  }
  return { blocks, fileSystems };
}

/** Throughput and space are apart, so that a dead mount costs only the second. */
export function diskCollectors(closed: AbortSignal): Collector[] {
  const activity = pollDevices(
    fresh(disksIO, closed),
    disksById,
    diskValues,
    everySeconds(1, 'Reading disk activity'),
  );
  const layout = new Background(readVolumes, everySeconds(60, 'Reading free space'));
  let volumes: Volumes = { blocks: [], fileSystems: [] };
  return [
    {
      id: 'disk',
      collect({ nowMs, values, machine }) {
        const latest = activity.poll(nowMs);
        Object.assign(values, latest.values);
        machine.disks = latest.ids.map((id) => describeDisk(id, volumes, process.platform));
      },
    },
    {
      id: 'space',
      collect({ nowMs, values, machine }) {
        volumes = layout.poll(nowMs);
        for (const disk of machine.disks) Object.assign(values, spaceValues(disk, volumes));
      },
    },
  ];
}
