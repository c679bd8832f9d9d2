import { Status } from '../../core/gpu/nvml-status';
import { allocate, type NvmlFunction, type NvmlLibrary } from './nvml-library';

/** Raised when a GPU as a whole fails, as opposed to lacking one figure. */
export class DeviceFailure extends Error {
  constructor(readonly status: number) {
    super(`NVML error ${status}`);
  }
}

/** Calls into the driver about one GPU. */
export class NvmlDevice {
  private readonly handle: unknown;

  constructor(
    readonly library: NvmlLibrary,
    index: number,
  ) {
    const handle: unknown[] = [null];
    const status = library.call('nvmlDeviceGetHandleByIndex_v2', index, handle);
    if (status !== Status.success) throw new DeviceFailure(status);
    this.handle = handle[0];
  }

  call(name: NvmlFunction, ...args: unknown[]): number {
    const status = this.library.call(name, this.handle, ...args);
    if (status === Status.gpuLost || status === Status.resetRequired) {
      throw new DeviceFailure(status);
    }
    return status;
  }

  /** Calls a function whose last parameter is its result. Null if the driver has none to give. */
  query<Value>(
    name: NvmlFunction,
    result: DataView,
    decode: (result: DataView) => Value,
    ...args: number[]
  ): Value | null {
    return this.call(name, ...args, result) === Status.success ? decode(result) : null;
  }

  queryUint(name: NvmlFunction, ...args: number[]): number | null {
    return this.query(name, allocate(4), (result) => result.getUint32(0, true), ...args);
  }
}
