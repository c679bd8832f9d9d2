import { Cpu, Gpu, HardDrive, MemoryStick, Network } from 'lucide-react';

/** Each has one hue everywhere: the token of the same name, or `--hue` under `data-resource`. */
export const RESOURCES = {
  cpu: { label: 'CPU', Icon: Cpu },
  memory: { label: 'Memory', Icon: MemoryStick },
  gpu: { label: 'GPU', Icon: Gpu },
  disk: { label: 'Disk', Icon: HardDrive },
  network: { label: 'Network', Icon: Network },
};

export type Resource = keyof typeof RESOURCES;

/** `rest` is the grey of whatever is not the job. */
export type Tone = Resource | 'rest';
