import type { Gpu } from '../../shared/machine';
import type { Values } from '../../shared/metrics';
import type { GpuAttribution } from '../gpu/attribute';
import type { ProcessRates, TrackedProcess } from '../processes/table';
import { ratio, sumKnown } from '../rates';

export function writeJobTotals(values: Values, members: readonly TrackedProcess[]): void {
  const total = (rate: keyof ProcessRates): number | null =>
    sumKnown(members.map(({ rates }) => rates[rate]));
  values['job.processes'] = members.length;
  values['job.cpu'] = total('cpuCoresWithReaped');
  values['job.read'] = total('read');
  values['job.write'] = total('write');
  values['job.majorFaults'] = total('majorFaults');
}

export function writeJobGpuTotals(
  values: Values,
  members: readonly TrackedProcess[],
  gpus: readonly Gpu[],
  attribution: GpuAttribution,
): void {
  const jobUses = members.flatMap(({ pid }) => attribution.byPid.get(pid) ?? []);
  for (const { id } of gpus) {
    const uses = jobUses.filter((use) => use.gpu === id);
    const listed = values[`gpu.${id}.processes`];
    const mayBeOurs = attribution.unresolved.some((use) => use.gpu === id && use.compute);
    if (uses.length === 0 && (mayBeOurs || listed == null)) continue;
    const computing = uses.filter((use) => use.compute).length;
    const deviceBusy = values[`gpu.${id}.busy`] ?? null;
    const ownBusy = uses.length > 0 ? sumKnown(uses.map((use) => use.busyPercent)) : 0;
    // Per-process figures are coarse or missing; with no one else computing, the device's is the job's.
    const alone = computing > 0 && computing === listed;
    values[`job.gpu.${id}.processes`] = computing;
    values[`job.gpu.${id}.busy`] = alone
      ? deviceBusy
      : ownBusy && Math.min(ownBusy, deviceBusy ?? 100);
    values[`job.gpu.${id}.memUsed`] =
      uses.length > 0 ? sumKnown(uses.map((use) => use.memoryBytes)) : 0;
  }
  const total = (field: 'busy' | 'memUsed'): number | null => {
    const figures = gpus.map(({ id }) => values[`job.gpu.${id}.${field}`]);
    // Zeros on the other GPUs must not hide an unknown figure on the one in use.
    return sumKnown(figures) || (figures.some((figure) => figure == null) ? null : 0);
  };
  values['job.gpuBusy'] = ratio(
    total('busy'),
    gpus.filter(({ id }) => values[`gpu.${id}.busy`] != null).length,
  );
  values['job.gpuMem'] = total('memUsed');
}
