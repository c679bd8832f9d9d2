import type { GpuFigures } from './reading';

const POWER_CAP = 0x4n;
const HARDWARE_SLOWDOWN = 0x8n;
const SOFTWARE_THERMAL = 0x20n;
const HARDWARE_THERMAL = 0x40n;
const POWER_BRAKE = 0x80n;

/** Reads NVIDIA's clock event reasons as shares of this moment: 0 or 100. */
export function throttleShares(
  reasons: bigint | null,
  busyPercent: number | null,
): Pick<GpuFigures, 'throttlePower' | 'throttleThermal' | 'throttleHardware'> {
  const share = (mask: bigint) => (reasons === null ? null : reasons & mask ? 100 : 0);
  // Idle cards raise the software reasons as they lower their own clocks, which slows nothing.
  const software = busyPercent === 0 ? 0n : ~0n;
  return {
    throttlePower: share(POWER_CAP & software),
    throttleThermal: share((SOFTWARE_THERMAL & software) | HARDWARE_THERMAL),
    throttleHardware: share(HARDWARE_SLOWDOWN | POWER_BRAKE),
  };
}
