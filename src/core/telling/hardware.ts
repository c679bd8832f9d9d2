import { format } from '../../shared/format';
import type { Machine } from '../../shared/machine';
import type { Report } from '../../shared/report';
import { nameHardware } from './sentences';

const MOST_DISKS = 8;

/** What is known of the machine, part by part. */
export function hardwareOf(machine: Machine, { metrics }: Report): [label: string, text: string][] {
  const { system, cpuModel, cpuLimited, memoryLimited, disks, mounts, gpus } = machine;
  const size = (id: string, unit: 'cores' | 'bytes', suffix: string | false): string | null => {
    const most = metrics[id]?.max ?? null;
    return most === null ? null : format(most, unit) + (suffix || '');
  };
  const limited = ' (the container’s limit)';
  const storage = [
    ...disks.map(({ id, model, kind }) => [id, model, kind && `(${kind.toUpperCase()})`]),
    ...mounts.map(({ id, fileSystem }) => [id, `(${fileSystem})`]),
  ].map((words) => words.filter(Boolean).join(' '));
  const driver = gpus[0]?.driver;
  const parts = {
    System: [system],
    CPU: [cpuModel, size('cpu.cores', 'cores', cpuLimited && limited)],
    Memory: [size('mem.total', 'bytes', memoryLimited && limited)],
    GPU: [
      nameHardware(machine),
      size('gpu.memTotal', 'bytes', ' of VRAM'),
      driver && `driver ${driver}`,
    ],
    Storage: [
      ...storage.slice(0, MOST_DISKS),
      storage.length > MOST_DISKS && `and ${storage.length - MOST_DISKS} more`,
    ],
  };
  return Object.entries(parts).flatMap(([label, facts]) =>
    facts.some(Boolean) ? [[label, facts.filter(Boolean).join(', ')]] : [],
  );
}
