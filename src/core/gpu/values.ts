import type { Values } from '../../shared/metrics';
import { sumKnown } from '../rates';
import { meanOfKnown } from './average';
import type { GpuField, GpuReading } from './reading';

/** Every `gpu.*` metric: each GPU's own, and the totals over those that answer. */
export function gpuValues(readings: GpuReading[]): Values {
  const across = (field: GpuField) => readings.map(({ figures }) => figures?.[field]);
  const values: Values = {
    'gpu.busy': meanOfKnown(across('busy')),
    'gpu.memUsed': sumKnown(across('memUsed')),
    'gpu.memTotal': sumKnown(across('memTotal')),
  };
  for (const { gpu, figures } of readings) {
    for (const [field, figure] of Object.entries(figures ?? {})) {
      values[`gpu.${gpu.id}.${field as GpuField}`] = figure;
    }
  }
  return values;
}
