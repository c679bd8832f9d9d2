export interface Disk {
  /** The `*` in `disk.*.read`. */
  id: string;
  model: string | null;
  kind: 'ssd' | 'hdd' | null;
  mountPoints: string[];
}

export interface NetworkMount {
  /** The mount point, and the `*` in `mount.*.read`. */
  id: string;
  server: string;
  fileSystem: string;
}

export interface Gpu {
  /** The driver's index, and the `*` in `gpu.*.busy`. */
  id: string;
  name: string;
  driver: string | null;
}

/** What the machine has. Each collector fills in its own part. */
export interface Machine {
  hostname: string;
  system: string;
  cpuModel: string | null;
  /** The `*` in `cpu.*.busy`. */
  cores: string[];
  /** Whether `cpu.busy` and `mem.total` stand against a container's limit. */
  cpuLimited: boolean;
  memoryLimited: boolean;
  disks: Disk[];
  mounts: NetworkMount[];
  /** The `*` in `net.*.receive`. */
  interfaces: string[];
  gpus: Gpu[];
}

export const UNKNOWN_MACHINE: Machine = {
  hostname: '',
  system: '',
  cpuModel: null,
  cores: [],
  cpuLimited: false,
  memoryLimited: false,
  disks: [],
  mounts: [],
  interfaces: [],
  gpus: [],
};

export type CollectorId =
  | 'system'
  | 'cpu'
  | 'frequency'
  | 'memory'
  | 'pressure'
  | 'container'
  | 'disk'
  | 'space'
  | 'mounts'
  | 'network'
  | 'gpu'
  | 'processes'
  | 'job';

export const HEALTH_STATES = [
  'ok',
  'starting',
  'unsupported',
  'denied',
  'timed-out',
  'failed',
] as const;

export interface Health {
  state: (typeof HEALTH_STATES)[number];
  /** Unless `ok`: why figures are missing and what would bring them back, as a sentence. */
  reason: string | null;
}

export type HealthByCollector = Partial<Record<CollectorId, Health>>;
