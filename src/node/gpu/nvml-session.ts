import {
  deviceFault,
  driverFault,
  missingLibraryFault,
  NO_DEVICES,
  Status,
} from '../../core/gpu/nvml-status';
import { decodeText } from '../../core/gpu/nvml-structs';
import type { GpuFault, GpuReading } from '../../core/gpu/reading';
import { DeviceFailure } from './nvml-device';
import { NvmlGpu } from './nvml-gpu';
import { allocate, loadNvmlLibrary, type NvmlLibrary } from './nvml-library';
import { hasNvidiaCard } from './pci';
import type { GpuReport } from './report';

const DRIVER_VERSION_BYTES = 80;

/** Starts the driver. Returns the way to read all its GPUs, or to learn why there are none. */
export function openNvml(): () => GpuReport {
  const failing = (fault: GpuFault) => (): GpuReport => ({ type: 'fault', fault });
  const library = loadNvmlLibrary();
  if (!library) return failing(missingLibraryFault(hasNvidiaCard()));

  const counted = new Uint32Array(1);
  let status = library.call('nvmlInit_v2');
  if (status === Status.success) status = library.call('nvmlDeviceGetCount_v2', counted);
  if (status !== Status.success) return failing(driverFault(status, hasNvidiaCard()));
  const [count] = counted;
  return count ? readerOfAll(library, count) : failing(NO_DEVICES);
}

function driverVersion(library: NvmlLibrary): string | null {
  const text = allocate(DRIVER_VERSION_BYTES);
  const status = library.call('nvmlSystemGetDriverVersion', text, DRIVER_VERSION_BYTES);
  return status === Status.success ? decodeText(text) : null;
}

function readerOfAll(library: NvmlLibrary, count: number): () => GpuReport {
  const driver = driverVersion(library);
  const opened: (NvmlGpu | undefined)[] = [];
  /** Opening a broken GPU can take seconds, so one that refuses is not asked again. */
  const refusals = new Map<number, DeviceFailure>();
  let round = 0;

  return () => {
    const gpus: GpuReading[] = [];
    const faults: GpuFault[] = [];
    // The GPUs take turns at slow calls, so that a round never blocks on all of them.
    const slowTurn = round++ % count;
    for (let index = 0; index < count; index++) {
      try {
        const refusal = refusals.get(index);
        if (refusal) throw refusal;
        const gpu = (opened[index] ??= new NvmlGpu(library, index, driver));
        gpus.push(gpu.read(index === slowTurn));
      } catch (error) {
        if (!(error instanceof DeviceFailure)) throw error;
        faults.push(deviceFault(error.status, String(index)));
        const known = opened[index];
        if (known) gpus.push({ gpu: known.gpu, figures: null, uses: null });
        else refusals.set(index, error);
      }
    }
    // One sentence is shown, and a broken GPU matters more than one that is not ours.
    const fault = faults.find(({ state }) => state === 'failed') ?? faults[0] ?? null;
    return fault && faults.length === count
      ? { type: 'fault', fault }
      : { type: 'reading', gpus, fault };
  };
}
