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
  private readonly counters = new Counters<PcieTraffic>();
  private spotCheck: { traffic: PcieTraffic | null; atMs: number } | undefined;

  constructor(private readonly device: NvmlDevice) {}

  read(mayBlock: boolean): PcieTraffic | null {
    const totals = this.device.query(
      'nvmlDeviceGetFieldValues',
      pcieCountersRequest(),
      decodePcieCounters,
      PCIE_COUNTER_COUNT,
    );
    if (!totals) return this.spotChecked(mayBlock);
    const change = this.counters.advance(totals, performance.now());
    const send = perSecond(change, (bytes) => bytes.send);
    const receive = perSecond(change, (bytes) => bytes.receive);
    return send === null || receive === null ? null : { send, receive };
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
