import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CardPresence } from '../../core/gpu/nvml-status';

const NVIDIA = '0x10de';
const DISPLAY_CONTROLLER = '0x03';

/** Reads only attributes that the kernel caches, so that no sleeping card is woken. */
export function hasNvidiaCard(bus = '/sys/bus/pci/devices'): CardPresence {
  try {
    const devices = readdirSync(bus);
    if (devices.length === 0) return null;
    return devices.some((device) => {
      const attribute = (name: string) => readFileSync(join(bus, device, name), 'utf8');
      return (
        attribute('vendor').startsWith(NVIDIA) && attribute('class').startsWith(DISPLAY_CONTROLLER)
      );
    });
  } catch {
    return null;
  }
}
