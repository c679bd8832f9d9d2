import {
  ArrowLeftRight,
  Binary,
  CircleCheck,
  CircleHelp,
  CirclePause,
  CircleSlash,
  Cpu,
  Ellipsis,
  Gauge,
  Gpu,
  HardDrive,
  HardDriveDownload,
  Hourglass,
  Layers,
  MemoryStick,
  Moon,
  Network,
  OctagonX,
  PowerOff,
  RefreshCw,
  Rocket,
  Scale,
  Shuffle,
  Thermometer,
  TrendingUp,
  Users,
  type LucideIcon,
} from 'lucide-react';
import type { Finding, Verdict } from '../../shared/report';
import type { Standing } from '../diagnosis/judgements';

export const LOOKS: Record<Finding['cause'] | Standing, { label: string; Icon: LucideIcon }> = {
  collecting: { label: 'Collecting', Icon: Ellipsis },
  judging: { label: 'Judging', Icon: Ellipsis },
  unread: { label: 'No verdict', Icon: CircleHelp },
  unrecorded: { label: 'Not recorded', Icon: CircleSlash },
  'starting-up': { label: 'Starting up', Icon: Rocket },
  'no-job': { label: 'No job', Icon: CircleSlash },
  idle: { label: 'Idle', Icon: Moon },
  unknown: { label: 'Cannot tell', Icon: CircleHelp },
  'gpu-bound': { label: 'GPU-bound', Icon: CircleCheck },
  'cpu-bound': { label: 'CPU-bound', Icon: CircleCheck },
  'disk-read': { label: 'Disk-bound', Icon: HardDrive },
  'disk-write': { label: 'Waiting for writes', Icon: HardDriveDownload },
  network: { label: 'Network-bound', Icon: Network },
  'loader-cpu': { label: 'Slow data loader', Icon: Binary },
  'worker-restart': { label: 'Workers restarting', Icon: RefreshCw },
  'single-thread': { label: 'Single-threaded', Icon: Cpu },
  oversubscribed: { label: 'Too many threads', Icon: Shuffle },
  'cpu-quota': { label: 'At its CPU quota', Icon: Gauge },
  contention: { label: 'Busy neighbour', Icon: Users },
  'memory-pressure': { label: 'Short of RAM', Icon: MemoryStick },
  'vram-pressure': { label: 'Short of VRAM', Icon: Gpu },
  'gpu-underfed': { label: 'GPU underfed', Icon: Hourglass },
  'gpu-unused': { label: 'GPU unused', Icon: PowerOff },
  'gpu-throttled': { label: 'GPU throttled', Icon: Thermometer },
  'gpu-imbalance': { label: 'One slow rank', Icon: Scale },
  'gpu-communication': { label: 'Communication-bound', Icon: ArrowLeftRight },
  hang: { label: 'Hung', Icon: CirclePause },
  'oom-killed': { label: 'Out of memory', Icon: OctagonX },
  'ram-exhaustion': { label: 'RAM running out', Icon: TrendingUp },
  'vram-exhaustion': { label: 'VRAM running out', Icon: TrendingUp },
  'shm-exhaustion': { label: '/dev/shm filling up', Icon: Layers },
  'disk-full': { label: 'Disk filling up', Icon: HardDriveDownload },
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
