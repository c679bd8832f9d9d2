import type { Machine } from '../../shared/machine';
import type { MetricId } from '../../shared/metrics';
import { maskCommandLine } from './mask';
import type { Scrubber } from './scrub';

/** The families whose instances people name. */
const NAMED_INSTANCE = /^(mount|disk|net)\.(.+)\.(\w+)$/s;

/** The names of mounts, disks and interfaces in these metrics and this machine. */
export function deviceNames(metrics: readonly string[], machine?: Machine): string[] {
  const { mounts = [], disks = [], interfaces = [] } = machine ?? {};
  return [
    ...metrics.flatMap((id) => NAMED_INSTANCE.exec(id)?.[2] ?? []),
    ...[...mounts, ...disks].map(({ id }) => id),
    ...interfaces,
  ];
}

/** Renames devices alike in the machine and in metric ids, and never gives two of them one name. */
export class PrivateDevices {
  private readonly names = new Map<string, string>();
  private readonly taken = new Set<string>();

  constructor(
    private readonly scrub: Scrubber,
    known: readonly string[],
  ) {
    // Those with nothing to hide choose first, and so keep their names.
    for (const name of known) if (scrub.prose(name) === name) this.name(name);
    for (const name of known.toSorted()) this.name(name);
  }

  name(device: string): string {
    let name = this.names.get(device);
    if (name !== undefined) return name;
    const scrubbed = this.scrub.prose(device);
    name = scrubbed;
    for (let count = 2; this.taken.has(name); count++) name = `${scrubbed} (${count})`;
    this.names.set(device, name);
    this.taken.add(name);
    return name;
  }

  metric(id: string): MetricId {
    const [, family, device, field] = NAMED_INSTANCE.exec(id) ?? [];
    return (device ? `${family}.${this.name(device)}.${field}` : id) as MetricId;
  }

  /** Field by field, so that one that is added later has to be thought about. */
  machine(machine: Machine): Machine {
    const { scrub } = this;
    const { system, cpuModel, cores, cpuLimited, memoryLimited, gpus } = machine;
    return {
      hostname: scrub.hostname(machine.hostname),
      system,
      cpuModel,
      cores,
      cpuLimited,
      memoryLimited,
      disks: machine.disks.map(({ id, model, kind, mountPoints }) => ({
        id: this.name(id),
        model: model && scrub.prose(model),
        kind,
        mountPoints: mountPoints.map((path) => scrub.prose(path)),
      })),
      mounts: machine.mounts.map(({ id, server, fileSystem }) => ({
        id: this.name(id),
        server: scrub.hostname(maskCommandLine(server)),
        fileSystem,
      })),
      interfaces: machine.interfaces.map((name) => this.name(name)),
      gpus,
    };
  }
}
