import { Status } from '../../core/gpu/nvml-status';
import {
  decodeMemoryV1,
  decodeMemoryV2,
  decodeTemperature,
  decodeText,
  MEMORY_V1_BYTES,
  memoryV2Request,
  percentAt,
  temperatureRequest,
  type Memory,
} from '../../core/gpu/nvml-structs';
import { joinUses } from '../../core/gpu/nvml-uses';
import type { GpuReading } from '../../core/gpu/reading';
import { throttleShares } from '../../core/gpu/throttle';
import { ratio } from '../../core/rates';
import type { Gpu } from '../../shared/machine';
import { NvmlDevice } from './nvml-device';
import { allocate, type NvmlLibrary } from './nvml-library';
import { NvmlPcie } from './nvml-pcie';
import { NvmlProcesses } from './nvml-processes';

const NAME_BYTES = 96;
const CORE_CLOCK = 1;
const MEMORY_CLOCK = 2;
const DIE_SENSOR = 0;

const hertz = (megahertz: number | null) => (megahertz === null ? null : megahertz * 1e6);
const watts = (milliwatts: number | null) => ratio(milliwatts, 1000);
const decodeMask = (result: DataView) => result.getBigUint64(0, true);

/** Reads one GPU's figures. Opening or reading it throws a `DeviceFailure` if it is out of reach. */
export class NvmlGpu {
  readonly gpu: Gpu;
  private readonly device: NvmlDevice;
  private readonly pcie: NvmlPcie;
  private readonly processes: NvmlProcesses;
  private readonly clockMax: number | null;

  constructor(library: NvmlLibrary, index: number, driver: string | null) {
    this.device = new NvmlDevice(library, index);
    this.pcie = new NvmlPcie(this.device);
    this.processes = new NvmlProcesses(this.device);
    this.clockMax = hertz(this.device.queryUint('nvmlDeviceGetMaxClockInfo', CORE_CLOCK));
    const name = allocate(NAME_BYTES);
    const named = this.device.call('nvmlDeviceGetName', name, NAME_BYTES) === Status.success;
    this.gpu = { id: String(index), name: named ? decodeText(name) : 'NVIDIA GPU', driver };
  }

  read(mayBlock: boolean): GpuReading {
    const { device, gpu } = this;
    const busy = device.query('nvmlDeviceGetUtilizationRates', allocate(8), (rates) =>
      percentAt(rates, 0),
    );
    const memory = this.memory();
    const lists = this.processes.read();
    const uses = lists && joinUses(gpu.id, busy, lists);
    const traffic = this.pcie.read(mayBlock);
    const figures = {
      busy,
      memUsed: memory?.usedBytes ?? null,
      memTotal: memory?.totalBytes ?? null,
      power: watts(device.queryUint('nvmlDeviceGetPowerUsage')),
      powerLimit: watts(device.queryUint('nvmlDeviceGetEnforcedPowerLimit')),
      temperature: this.temperature(),
      clock: hertz(device.queryUint('nvmlDeviceGetClockInfo', CORE_CLOCK)),
      clockMax: this.clockMax,
      memClock: hertz(device.queryUint('nvmlDeviceGetClockInfo', MEMORY_CLOCK)),
      ...throttleShares(this.clockReasons(), busy),
      pcieReceive: traffic?.receive ?? null,
      pcieSend: traffic?.send ?? null,
      pcieGeneration: device.queryUint('nvmlDeviceGetCurrPcieLinkGeneration'),
      pcieWidth: device.queryUint('nvmlDeviceGetCurrPcieLinkWidth'),
      processes: uses?.filter(({ compute }) => compute).length ?? null,
    };
    return { gpu, figures, uses };
  }

  // Each of these has a newer function that old drivers lack, and an older one.

  private memory(): Memory | null {
    return (
      this.device.query('nvmlDeviceGetMemoryInfo_v2', memoryV2Request(), decodeMemoryV2) ??
      this.device.query('nvmlDeviceGetMemoryInfo', allocate(MEMORY_V1_BYTES), decodeMemoryV1)
    );
  }

  private temperature(): number | null {
    return (
      this.device.query('nvmlDeviceGetTemperatureV', temperatureRequest(), decodeTemperature) ??
      this.device.queryUint('nvmlDeviceGetTemperature', DIE_SENSOR)
    );
  }

  private clockReasons(): bigint | null {
    return (
      this.device.query('nvmlDeviceGetCurrentClocksEventReasons', allocate(8), decodeMask) ??
      this.device.query('nvmlDeviceGetCurrentClocksThrottleReasons', allocate(8), decodeMask)
    );
  }
}
