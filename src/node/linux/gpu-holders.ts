import type { ProcessReading } from '../../core/processes/reading';
import type { Files } from './files';

/** The kernel gives the first PID namespace this fixed number. */
const HOST_PID_NAMESPACE = 'pid:[4026531836]';
const GPU_DEVICE = /^\/dev\/(?:nvidia\d+|dxg)$/;
const RECHECK_MS = 5000;

interface Check {
  startTime: number;
  cpuSeconds: number | null;
  atMs: number;
  holds: boolean;
}

/** Inside a container the driver's PIDs cannot be trusted, so open devices are the evidence. */
export class GpuHolders {
  private checks = new Map<number, Check>();

  constructor(private readonly files: Files) {}

  among(processes: ProcessReading[]): ReadonlySet<number> | null {
    if (this.files.linkTarget('/proc/self/ns/pid') === HOST_PID_NAMESPACE) return null;
    const holders = new Set<number>();
    const earlier = this.checks;
    this.checks = new Map();
    for (const { pid, startTime, cpuSeconds, atMs } of processes) {
      let check = earlier.get(pid);
      // A process that has not run cannot have opened anything.
      if (
        check?.startTime !== startTime ||
        (check.cpuSeconds !== cpuSeconds && atMs - check.atMs >= RECHECK_MS)
      ) {
        check = { startTime, cpuSeconds, atMs, holds: this.holdsGpu(pid) };
      }
      this.checks.set(pid, check);
      if (check.holds) holders.add(pid);
    }
    return holders;
  }

  private holdsGpu(pid: number): boolean {
    const descriptors = `/proc/${pid}/fd`;
    return this.files
      .list(descriptors)
      .some((fd) => GPU_DEVICE.test(this.files.linkTarget(`${descriptors}/${fd}`) ?? ''));
  }
}
