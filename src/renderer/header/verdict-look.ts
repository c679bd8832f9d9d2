import {
  CircleCheck,
  CircleHelp,
  Gpu,
  HardDrive,
  MemoryStick,
  Moon,
  type LucideIcon,
} from 'lucide-react';
import type { Cause, Verdict } from '../../shared/report';

export const CAUSE_LOOKS: Record<Cause, { label: string; Icon: LucideIcon }> = {
  'disk-read': { label: 'Disk-bound', Icon: HardDrive },
  'memory-pressure': { label: 'Short of RAM', Icon: MemoryStick },
  'vram-pressure': { label: 'Short of VRAM', Icon: Gpu },
  'gpu-bound': { label: 'GPU-bound', Icon: CircleCheck },
  'cpu-bound': { label: 'CPU-bound', Icon: CircleCheck },
  idle: { label: 'Idle', Icon: Moon },
  unknown: { label: 'No clear bottleneck', Icon: CircleHelp },
};

export const SEVERITY_WORDS: Record<Verdict['severity'], string | null> = {
  none: null,
  ok: 'Healthy',
  notice: 'Worth a look',
  serious: 'Serious',
};

/** The finding, and whatever follows its first sentence. */
export function splitHeadline(headline: string): [string, string] {
  const end = headline.search(/(?<=[.!?])\s+(?=[A-Z])/);
  return end < 0 ? [headline, ''] : [headline.slice(0, end), headline.slice(end).trim()];
}
