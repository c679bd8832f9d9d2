import {
  decodePcieCounters,
  PCIE_COUNTER_COUNT,
  pcieCountersRequest,
  type PcieTraffic,
} from '../../core/gpu/nvml-structs';
import { Counters, perSecond } from '../../core/rates';
import type { NvmlDevice } from './nvml-device';

const SEND = 0;
const RECEIVE = 1;
const SPOT_CHECK_EVERY_MS = 5000;

/** Measures one GPU's PCIe traffic, in bytes per second. */
export class NvmlPcie {
  /** Null once this GPU has shown that it has no usable counters. */
  private counters: Counters<PcieTraffic> | null = new Counters();
  private spotCheck: { traffic: PcieTraffic | null; atMs: number } | undefined;

  constructor(private readonly device: NvmlDevice) {}

  read(mayBlock: boolean): PcieTraffic | null {
    if (this.counters) {
      const totals = this.device.query(
        'nvmlDeviceGetFieldValues',
        pcieCountersRequest(),
        decodePcieCounters,
        PCIE_COUNTER_COUNT,
      );
      if (totals) {
        const change = this.counters.advance(totals, performance.now());
        if (!change.before) return null;
        const send = perSecond(change, (bytes) => bytes.send);
        const receive = perSecond(change, (bytes) => bytes.receive);
        if (send !== null && receive !== null) return { send, receive };
      }
      // A counter that wrapped once is narrower than it claims, and can also wrap unseen.
      this.counters = null;
    }
    return this.spotChecked(mayBlock);
  }

  /** The driver watches the link for 20 ms in each direction, so this is done rarely. */
  private spotChecked(mayBlock: boolean): PcieTraffic | null {
    const atMs = performance.now();
    if (mayBlock && atMs - (this.spotCheck?.atMs ?? -Infinity) >= SPOT_CHECK_EVERY_MS) {
      const sendKiB = this.device.queryUint('nvmlDeviceGetPcieThroughput', SEND);
      const receiveKiB = this.device.queryUint('nvmlDeviceGetPcieThroughput', RECEIVE);
      const known = sendKiB !== null && receiveKiB !== null;
      const traffic = known ? { send: sendKiB * 1024, receive: receiveKiB * 1024 } : null;
      this.spotCheck = { traffic, atMs };
    }
    return this.spotCheck?.traffic ?? null;
  }
}
