import type { GpuFault, GpuReading } from '../../core/gpu/reading';

/** What the GPU reader found. It crosses processes, so it holds plain data only. */
export type GpuReport =
  /** `fault` names a GPU that could not be read while others could. */
  | { type: 'reading'; gpus: GpuReading[]; fault: GpuFault | null }
  | { type: 'fault'; fault: GpuFault };
