import { powerShellRelease } from 'systeminformation';
import type { Source } from '../source';
import { cpuCollector } from './cpu';
import { diskCollectors } from './disks';
import { portableJobProbe } from './job-probe';
import { memoryCollector } from './memory';
import { networkCollector } from './network';
import { processSource } from './processes';
import { systemCollector } from './system';

/** This machine through systeminformation, for Windows and macOS. */
export async function openPortableSource(): Promise<Source> {
  const closing = new AbortController();
  return {
    collectors: [
      systemCollector(),
      cpuCollector(),
      memoryCollector(),
      ...diskCollectors(closing.signal),
      networkCollector(closing.signal),
    ],
    processes: processSource(closing.signal),
    probeJob: () => portableJobProbe,
    close() {
      closing.abort();
      void powerShellRelease();
    },
  };
}
