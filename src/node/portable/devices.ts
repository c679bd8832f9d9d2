import { Counters, perSecond, type Change } from '../../core/rates';
import type { Values } from '../../shared/metrics';
import { Background, type BackgroundOptions } from '../background';
import type { Timed } from './fresh';

/** The cumulative counters of some disks or interfaces, by id. */
export type Devices<Device> = Map<string, Device>;

/** systeminformation gives zeros for a device that it could not read. */
export function deviceRate<Device>(
  change: Change<Devices<Device>>,
  id: string,
  counter: (device: Device) => number,
  hasCounted: (device: Device) => boolean,
): number | null {
  return perSecond(change, (devices) => {
    const device = devices.get(id);
    return device && hasCounted(device) ? counter(device) : null;
  });
}

/** Polls a set of devices, and turns each answer and the one before it into figures. */
export function pollDevices<Answer, Device>(
  ask: () => Promise<Timed<Answer>>,
  toDevices: (answer: Answer) => Devices<Device>,
  toValues: (change: Change<Devices<Device>>) => Values,
  options: BackgroundOptions,
): Background<{ ids: string[]; values: Values }> {
  const counters = new Counters<Devices<Device>>();
  return new Background(async () => {
    const { value, atMs } = await ask();
    const devices = toDevices(value);
    return { ids: [...devices.keys()], values: toValues(counters.advance(devices, atMs)) };
  }, options);
}
